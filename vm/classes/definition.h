// Derives a class from a class file (JVMS 5.3.5).
//
// A definition has two phases. The first parses the file, loads the supertypes and makes every check that depends on
// the file, using memory that is given back on failure. The second lays out the class, creates its mirror, adds it to
// the hierarchy, and only then enters it in the loader's table, where other threads can find it.
#pragma once

#include "vm/model/class.h"
#include "vm/model/loader.h"
#include "vm/model/result.h"

namespace vm {

struct ErrorType;
struct ParseOptions;

struct ClassDefinition {
  Loader* loader;
  const SymbolRef& name;  // the expected name, or null for any; a hidden class takes this name
  Bytes bytes;            // copied before the first safepoint
  Handle<Object> protectionDomain;
  const char* source = "";  // for -verbose:class
  bool isHidden = false;
  bool unloadsAlone = false;  // a hidden class without the STRONG option
  Class* nestHost = nullptr;  // for a hidden nestmate: any member of the nest
  Handle<Object> classData;
};
// The new class's mirror is held in the current HandleScope, so that the class is not unloaded before the caller uses
// it.
Result<Class*> defineClass(Thread& thread, const ClassDefinition& definition);

// The remaining functions serve class loading.
// `definition.bytes` must be in `bytesArena`, which is kept if the class is accepted. With `mayRace`, if another thread
// has meanwhile defined a class of the same name, that class is returned instead of an error.
Result<Class*> defineFromArena(Thread& thread, const ClassDefinition& definition, TentativeArena& bytesArena,
                               bool mayRace);

// Records `loader` as an initiating loader of `type` (JVMS 5.3). Returns the class that the name means to the loader
// from now on, which is an earlier class if there was one.
Result<Class*> recordInitiator(Thread& thread, Loader& loader, Class& type);

void addToLoader(Class& type) VM_REQUIRES(type.loader->lock);

// Unloads classes if the metadata for a class file of this size might not fit. Throws OutOfMemoryError if that fails.
Result<> ensureRoomForClass(Thread& thread, size_t fileBytes);
ParseOptions parseOptionsFor(const Loader& loader);

// Throws `tooLong` if the name could not fit in a class file. Use it for names that come from a program.
Result<> checkClassNameLength(Thread& thread, std::string_view name, ErrorType tooLong);

}  // namespace vm
