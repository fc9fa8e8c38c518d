// Finding, defining and initialising classes (JVMS 5.3 to 5.5).
#pragma once

#include <string_view>

#include "vm/classes/class.h"
#include "vm/classes/loader.h"
#include "vm/runtime/result.h"

namespace vm {

// Longer chains of superclasses are refused with a LinkageError.
constexpr uint32_t kMaxHierarchyDepth = 4096;

// A class or array that `loader` has loaded already, or null. Never blocks.
Class* findLoadedClass(Loader& loader, const Symbol* name);
// Null, with nothing pending, if the boot loader has no such class.
Result<Class*> findBootClass(Thread& thread, const Symbol* name);
// As Class.forName: a missing class is a ClassNotFoundException.
Result<Class*> findClass(Thread& thread, Loader& loader, const Symbol* name);
// As resolution: a missing class is a NoClassDefFoundError.
Result<Class*> loadClass(Thread& thread, Loader& loader, const Symbol* name);
// The same for a field descriptor, or "V".
Result<Class*> loadType(Thread& thread, Loader& loader, std::string_view descriptor);

Result<Class*> arrayOf(Thread& thread, Class& component);
Class& primitiveClass(Type type);
Class& primitiveArrayClass(Type element);

struct ClassDefinition {
  Loader* loader;
  const Symbol* name;  // that the class file must have, or null for any; a hidden class takes this name
  Bytes bytes;         // copied before the first safepoint
  Handle<Object> protectionDomain;
  const char* source = "";  // for -verbose:class
  bool isHidden = false;
  bool unloadsAlone = false;  // a hidden class without the STRONG option
  Class* nestHost = nullptr;  // for a hidden nestmate: any member of the nest
  Handle<Object> classData;
};
// The mirror is held in the current HandleScope.
Result<Class*> defineClass(Thread& thread, const ClassDefinition& definition);

// Verifies it and its supertypes.
Result<> linkClass(Thread& thread, Class& type);
Result<> runInitialization(Thread& thread, Class& type);

// Also succeeds while this thread is running the initialiser.
inline Result<> initializeClass(Thread& thread, Class& type) {
  if (type.isInitialized()) return {};
  return runInitialization(thread, type);
}

// The classes that exist before any Java code runs.
struct CoreClasses {
  Class* object;
  Class* classClass;
  Class* string;
  Class* cloneable;
  Class* serializable;
  Class* throwable;
  Class* objectArray;
  Class* byteArray;
};
extern CoreClasses coreClasses;
Result<> loadCoreClasses(Thread& thread);

}  // namespace vm
