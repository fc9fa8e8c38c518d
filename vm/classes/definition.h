// The part of loading that is private to vm/classes.
#pragma once

#include "vm/classes/loading.h"

namespace vm {

// `definition.bytes` live as long as `definition.loader`. With `mayRace`, a class of the same name that another
// thread has defined meanwhile is the result, not an error.
Result<Class*> defineFromArena(Thread& thread, const ClassDefinition& definition, bool mayRace);

// Notes that `loader` knows the class by its name, and gives the class that it knows by that name from now on.
Result<Class*> recordInitiator(Thread& thread, Loader& loader, Class& type);

void addToLoader(Class& type);  // under the loader's lock

}  // namespace vm
