// Undoes the initialisation of classes, so that a process that restores the snapshot initialises them for itself.
#pragma once

#include "vm/model/class.h"
#include "vm/model/thread.h"
#include "vm/support/function_ref.h"

namespace vm {

// Returns the chosen classes to the Linked state, clears their static fields, and collects garbage. No compiler or
// other thread may be running. It ends the process if an instance of a chosen class survives, because the instance's
// methods would find the static fields cleared.
void uninitializeClasses(Thread& thread, FunctionRef<bool(const Class&)> isChosen);

}  // namespace vm
