// Working out where a new class's fields go, which methods its tables hold, and what it is a subtype of.
#pragma once

#include <span>
#include <vector>

#include "vm/classes/class.h"
#include "vm/support/arena.h"

namespace vm {

// Moves a parsed class whose loader, package and direct supertypes are set into its arena, and completes it.
// Static fields get offsets from the start of the mirror's tail.
Class& layOutClass(Class& prototype);

// `nearestSupertype` is the nearest in the display: Object[] for String[], Object for int[].
Class& layOutArray(Class& component, const Class& nearestSupertype);
Class& layOutPrimitive(Type type);

// Whether `method` can override `inherited` directly (JVMS 5.4.5), given that name and descriptor agree.
bool canOverride(const Class& holder, const Method& inherited);

// Stands for a selection that fails. Calling it works out why, and throws that.
Method& unselectableCopyOf(const Method& declared, Arena& arena);

// The maximally specific methods among a class's superinterfaces (JVMS 5.4.3.3), the ones with bodies first.
std::vector<Method*> maximallySpecificMethods(const Class& type, const SymbolRef& name, const SymbolRef& descriptor);
inline bool haveConflictingBodies(const std::vector<Method*>& mostSpecific) {
  return mostSpecific.size() > 1 && !mostSpecific[1]->access.isAbstract();
}

}  // namespace vm
