// Method selection (JVMS 5.4.6): the tables that answer it.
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

// Of the maximally specific methods among a class's superinterfaces (JVMS 5.4.3.3).
struct InheritedMethod {
  Method* chosen = nullptr;  // one with a body, if any has one
  Method* rival = nullptr;   // a second with a body
};
InheritedMethod findInSuperinterfaces(const Class& type, const SymbolRef& name, const SymbolRef& descriptor);

// Stands for a selection that fails, in a table or a call site of `keeper`.
Method& unselectableCopyOf(const Method& declared, SelectionFault fault, Loader& keeper);

// Null if no class from `type` upwards declares the method.
Method* implementationInClasses(const Class& type, const Method& declared);

}  // namespace vm
