// Loaders whose classes pass objects to each other must agree on what the names of their types mean (JVMS 5.3.4).
#pragma once

#include <string_view>

#include "vm/model/loader.h"

namespace vm {

// Requires that both loaders mean the same class by each name in a descriptor. Returns a name for which they do not.
KeptSymbol constrainLoaders(std::string_view descriptor, Loader& first, Loader& second);

// The class that the name must mean to `loader`, if a constraint has settled that. It may then not define a new one.
Class* boundClass(const Loader& loader, const SymbolRef& name);

// Has `loader` know `type` by its name, unless it knows a class by that name already. Gives the class that it knows
// afterwards, or null if a constraint forbids this one.
Class* enterInTable(Loader& loader, Class& type);

// With the world stopped: forgets the loaders whose isReached is false.
void forgetUnloadedConstraints();

}  // namespace vm
