// Deleting a thread, with all that the subsystems keep for it.
#pragma once

#include "vm/model/thread.h"

namespace vm {

// By the thread itself, Running; or by its maker if it was never adopted.
void deleteThread(Thread& thread);

}  // namespace vm
