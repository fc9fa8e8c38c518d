// Finding a field or method in a class and its supertypes.
#pragma once

#include "vm/model/class.h"

namespace vm {

// Look-up by the rules of JVMS 5.4.3.2 to 5.4.3.4, with no access check. Null if there is none.
Field* lookUpField(const Class& type, const SymbolRef& name, const SymbolRef& descriptor);
Method* lookUpMethod(const Class& type, const SymbolRef& name, const SymbolRef& descriptor);

}  // namespace vm
