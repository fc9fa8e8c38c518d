// Calls class loaders that are written in Java, while other threads may be loading the same classes (JVMS 5.3.2,
// 5.3.5).
#pragma once

#include "vm/model/loader.h"
#include "vm/model/result.h"

namespace vm {

struct Thread;

// Calls ClassLoader.loadClass. Returns null, with no exception pending, if that returns null or a class of another
// name.
Result<Class*> askJavaLoader(Thread& thread, Loader& loader, const SymbolRef& name);

// Loads a direct supertype of the class `name` of `loader`. Throws ClassCircularityError if that needs the class
// itself.
Result<Class*> loadSupertypeOf(Thread& thread, Loader& loader, const SymbolRef& name, const SymbolRef& supertype);

}  // namespace vm
