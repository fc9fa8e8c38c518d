// The fields and methods of the JDK that do not behave as their declarations say, and which the VM must therefore
// treat specially.
#pragma once

#include "vm/model/class.h"

namespace vm {

// Whether the field is declared final, but the JDK changes it all the same.
bool isSettableFinal(const Field& field);

// Whether the JDK counts on the compiler to fold the class's final instance fields. The module system keeps reflection
// away from them.
bool hasConstantFinals(const Class& type);

// Whether a field that is not volatile changes behind the program's back, and so must be read anew each time.
bool changesUnseen(const Field& field);

// Whether the method's frame marks a privileged action, so that security checks read its locals.
bool isPrivilegedFrame(const Method& method);

}  // namespace vm
