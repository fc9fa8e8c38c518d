// What a tool can ask of the VM once it has attached.
#pragma once

#include "vm/attach/protocol.h"
#include "vm/model/thread.h"

namespace vm::attach {

// May run Java code and stop the world. An exception becomes a failed Reply.
Reply execute(Thread& thread, const Request& request);

}  // namespace vm::attach
