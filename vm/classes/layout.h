// Completing a new class: where its fields go, and what it is a subtype of.
#pragma once

#include "vm/classfile/contention.h"
#include "vm/model/class.h"

namespace vm {

// Moves a parsed class whose loader, package and direct supertypes are set into its arena, and completes it.
// Static fields get offsets from the start of the mirror's tail.
Class& layOutClass(Class& prototype, const Contention& contention);

// `nearestSupertype` is the nearest in the display: Object[] for String[], Object for int[].
Class& layOutArray(Class& component, const Class& nearestSupertype);
Class& layOutPrimitive(Type type);

}  // namespace vm
