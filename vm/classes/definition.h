// Deriving a class from a class file (JVMS 5.3.5).
#pragma once

#include "vm/model/class.h"
#include "vm/model/loader.h"
#include "vm/model/result.h"

namespace vm {

struct ErrorType;

struct ClassDefinition {
  Loader* loader;
  const SymbolRef& name;  // that the class file must have, or null for any; a hidden class takes this name
  Bytes bytes;            // copied before the first safepoint
  Handle<Object> protectionDomain;
  const char* source = "";  // for -verbose:class
  bool isHidden = false;
  bool unloadsAlone = false;  // a hidden class without the STRONG option
  Class* nestHost = nullptr;  // for a hidden nestmate: any member of the nest
  Handle<Object> classData;
};
// The mirror is held in the current HandleScope.
Result<Class*> defineClass(Thread& thread, const ClassDefinition& definition);

// The rest serve loading.cpp.

// `definition.bytes` are in `bytesArena`, which is kept if a class comes of them. With `mayRace`, a class of the same
// name that another thread has defined meanwhile is the result, not an error.
Result<Class*> defineFromArena(Thread& thread, const ClassDefinition& definition, TentativeArena& bytesArena,
                               bool mayRace);

// Notes that `loader` knows the class by its name, and gives the class that it knows by that name from now on.
Result<Class*> recordInitiator(Thread& thread, Loader& loader, Class& type);

void addToLoader(Class& type) VM_REQUIRES(type.loader->lock);

// For a name that does not come from a class file, and so may be longer than any class's.
Result<> checkClassNameLength(Thread& thread, std::string_view name, ErrorType tooLong);

}  // namespace vm
