// Finding classes by name (JVMS 5.3.1 to 5.3.3).
#pragma once

#include <string_view>

#include "vm/model/class.h"
#include "vm/model/core_classes.h"
#include "vm/model/loader.h"
#include "vm/model/result.h"

namespace vm {

// A class or array that `loader` has loaded already, or null. Never blocks.
Class* findLoadedClass(Loader& loader, const SymbolRef& name);
// Null, with nothing pending, if the boot loader has no such class.
Result<Class*> findBootClass(Thread& thread, const SymbolRef& name);
// As Class.forName: a missing class is a ClassNotFoundException.
Result<Class*> findClass(Thread& thread, Loader& loader, const SymbolRef& name);
// As resolution: a missing class is a NoClassDefFoundError.
Result<Class*> loadClass(Thread& thread, Loader& loader, const SymbolRef& name);
// The same for a name in the class file of `user`, which a security manager may refuse.
Result<Class*> loadClassFor(Thread& thread, const Class& user, const SymbolRef& name);
// The same for a field descriptor, or "V".
Result<Class*> loadTypeFor(Thread& thread, const Class& user, std::string_view descriptor);

Result<Class*> arrayOf(Thread& thread, Class& component);
Result<Ref<Array>> newObjectArray(Thread& thread, Class& component, int32_t length);

// Fills in coreClasses.
Result<> loadCoreClasses(Thread& thread);

}  // namespace vm
