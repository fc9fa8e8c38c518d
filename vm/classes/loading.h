// Finds classes by name, and loads them if necessary (JVMS 5.3.1 to 5.3.3). The functions differ mainly in how they
// report a missing class.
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
// Throws ClassNotFoundException for a missing class, as Class.forName does.
Result<Class*> findClass(Thread& thread, Loader& loader, const SymbolRef& name);
// Throws NoClassDefFoundError for a missing class, as resolution does.
Result<Class*> loadClass(Thread& thread, Loader& loader, const SymbolRef& name);
// Like loadClass, for a name in the class file of `user`. A security manager may refuse access to the class.
Result<Class*> loadClassFor(Thread& thread, const Class& user, const SymbolRef& name);
// Like loadClassFor, but takes a field descriptor or "V".
Result<Class*> loadTypeFor(Thread& thread, const Class& user, std::string_view descriptor);

Result<Class*> arrayOf(Thread& thread, Class& component);
Result<Ref<Array>> newObjectArray(Thread& thread, Class& component, int32_t length);

// Fills in coreClasses.
Result<> loadCoreClasses(Thread& thread);

}  // namespace vm
