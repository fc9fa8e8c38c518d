// Lays out a new class: it assigns field offsets, and builds the tables for subtype tests and method dispatch.
#pragma once

#include "vm/classfile/contention.h"
#include "vm/model/class.h"

namespace vm {

// Moves a parsed class whose loader, package and direct supertypes are set into its arena, and completes it.
// Static fields get offsets from the start of the mirror's tail.
Class& layOutClass(Class& prototype, const Contention& contention);

// `nearestSupertype` is the closest supertype that has a place in the display: Object[] for String[], Object for int[].
Class& layOutArray(Class& component, const Class& nearestSupertype);
Class& layOutPrimitive(Type type);

}  // namespace vm
