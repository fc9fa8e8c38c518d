// Links classes (JVMS 5.4) and initialises them (JVMS 5.5).
#pragma once

#include "port/problem.h"
#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

// Links the supertypes, verifies the class, imposes the loading constraints of its overrides and inlines its
// subroutines.
Result<> linkClass(Thread& thread, Class& type);
Result<> runInitialization(Thread& thread, Class& type);

// This also succeeds for a recursive request, while the same thread is still running the class's initialiser.
inline Result<> initializeClass(Thread& thread, Class& type) {
  if (type.isInitialized()) return {};
  return runInitialization(thread, type);
}

class ClassServices;
ClassServices& classServices();

// The last step of linking, for code that has been verified: inlines subroutines, and trims frames that are too large.
Problem simplifyCode(Class& type);

}  // namespace vm
