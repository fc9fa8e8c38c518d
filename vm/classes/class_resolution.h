// Resolving symbolic references to classes (JVMS 5.4.3.1). Access control and the verifier need this much;
// linking/resolution.h has the rest, and says how a `resolve` function differs from its `peek` twin.
#pragma once

#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

// `user` has the constant pool, so it may be a later version of the class whose access is checked.
Result<Class*> resolveClass(Thread& thread, Class& user, uint16_t index);
Class* peekClass(Class& user, uint16_t index);
// Whether some entry of `user`'s constant pool has been resolved to `element`, or to an array of it.
bool hasResolved(const Class& user, const Class& element);

}  // namespace vm
