// Builds the vtables and interface tables, which hold the result of method selection (JVMS 5.4.6) for every method in
// advance. A selection that must fail gets an Unselectable placeholder, so a call needs no test of its own.
#pragma once

#include <vector>

#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

// Also gives each of the class's own methods its tableIndex.
std::vector<Low<Method>> buildVtable(Class& type);
void buildInterfaceTable(Class& type);

// Whether a method of `holder` can override `inherited` directly (JVMS 5.4.5), given that name and descriptor agree.
bool canOverride(const Class& holder, const Method& inherited);

// The result of searching a class's superinterfaces for the maximally specific methods (JVMS 5.4.3.3).
struct InheritedMethod {
  Method* chosen = nullptr;  // a method with a body if there is one, or else an abstract one
  Method* rival = nullptr;   // a second method with a body, which makes a call ambiguous
};
InheritedMethod findInSuperinterfaces(const Class& type, const SymbolRef& name, const SymbolRef& descriptor);

// Makes a placeholder for a selection that fails. It lives in the arena of `keeper`, whose table or call site holds it.
Method& unselectableCopyOf(const Method& declared, SelectionFault fault, Loader& keeper);

// Finds the method in `type` or a superclass that implements an interface method. Returns null if no class declares
// one.
Method* implementationInClasses(const Class& type, const Method& declared);

}  // namespace vm
