#pragma once

#include "vm/model/class.h"
#include "vm/model/thread.h"
#include "vm/support/function_ref.h"

namespace vm {

// Takes classes back to the state of being linked, with no compiler and no other thread running, and collects.
// It ends the process if an instance of one is left, since that would outlive its statics.
void uninitializeClasses(Thread& thread, FunctionRef<bool(const Class&)> isChosen);

}  // namespace vm
