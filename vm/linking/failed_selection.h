// Chooses the error to throw when method selection (JVMS 5.4.6) fails.
#pragma once

#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

// Handles a call that has reached an Unselectable method. Usually this throws. It returns a method if the rule that was
// broken does not apply to this kind of call.
Result<Method*> reconsiderSelection(Thread& thread, const Method& unselectable, const Class& receiver);

}  // namespace vm
