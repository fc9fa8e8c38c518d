// Loading constraints (JVMS 5.3.4). When classes of two loaders pass objects to each other, both loaders must mean the
// same class by each name in the descriptor. Otherwise an object of one class could be used as another.
#pragma once

#include <string_view>

#include "vm/model/loader.h"

namespace vm {

// Requires that both loaders mean the same class by each name in a descriptor. Returns a name for which they do not.
KeptSymbol constrainLoaders(std::string_view descriptor, Loader& first, Loader& second);

// Returns the class that a constraint forces `name` to mean to `loader`, or null. If there is such a class, the loader
// may not define another of that name.
Class* boundClass(const Loader& loader, const SymbolRef& name);

// Enters `type` in the loader's table, unless the table already has a class of that name. Returns the class that is in
// the table afterwards, or null if a constraint forbids `type`.
Class* enterInTable(Loader& loader, Class& type);

// With the world stopped: forgets the loaders whose isReached is false.
void forgetUnloadedConstraints();

}  // namespace vm
