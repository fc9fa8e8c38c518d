// Calling class loaders, which other threads may be calling for the same classes at the same time (JVMS 5.3.2, 5.3.5).
#pragma once

#include "vm/model/loader.h"
#include "vm/model/result.h"

namespace vm {

struct Thread;

// Calls ClassLoader.loadClass. Null with nothing pending if that gives no class of this name.
Result<Class*> askJavaLoader(Thread& thread, Loader& loader, const SymbolRef& name);

// Loads a direct supertype of the class `name` of `loader`. Throws ClassCircularityError if that needs the class
// itself.
Result<Class*> loadSupertypeOf(Thread& thread, Loader& loader, const SymbolRef& name, const SymbolRef& supertype);

}  // namespace vm
