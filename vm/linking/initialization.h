// Linking (JVMS 5.4) and initialisation (5.5).
#pragma once

#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

// Verifies it and its supertypes.
Result<> linkClass(Thread& thread, Class& type);
Result<> runInitialization(Thread& thread, Class& type);

// Also succeeds while this thread is running the initialiser.
inline Result<> initializeClass(Thread& thread, Class& type) {
  if (type.isInitialized()) return {};
  return runInitialization(thread, type);
}

class ClassServices;
ClassServices& classServices();

}  // namespace vm
