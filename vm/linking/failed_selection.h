// What becomes of a call for which method selection (JVMS 5.4.6) has failed.
#pragma once

#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

// For a call that has reached an Unselectable method. Throws, or gives the method that this kind of call may run.
Result<Method*> reconsiderSelection(Thread& thread, const Method& unselectable, const Class& receiver);

}  // namespace vm
