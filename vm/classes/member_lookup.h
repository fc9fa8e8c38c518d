// Looks up a field or method in a class and its supertypes.
#pragma once

#include "vm/model/class.h"

namespace vm {

// These follow JVMS 5.4.3.2 to 5.4.3.4, but make no access check. They return null if there is no such member.
Field* lookUpField(const Class& type, const SymbolRef& name, const SymbolRef& descriptor);
Method* lookUpMethod(const Class& type, const SymbolRef& name, const SymbolRef& descriptor);

}  // namespace vm
