// The fields and methods of the JDK that do not behave as their declarations say, and which the VM must therefore
// treat specially.
#pragma once

#include "vm/model/class.h"

namespace vm {

// Whether the field is declared final, but the JDK changes it all the same.
bool isSettableFinal(const Field& field);

// Whether the compiler may treat the class's final instance fields as constants, which the JDK relies on for speed.
// That is safe because the module system stops reflection from changing them.
bool hasConstantFinals(const Class& type);

// Whether the field is not volatile, yet compiled code must reload it each time, because the collector or another
// thread changes it.
bool changesUnseen(const Field& field);

// Whether the class is below the root of Flight Recorder's events. Its superclass must be known, but it need not be
// laid out yet.
bool isEventClass(const Class& type);

// Whether the method enters or leaves a continuation. Stack traces leave these out.
bool switchesStacks(const Method& method);

// Whether the method's frame marks a privileged action, so that security checks read its locals.
bool isPrivilegedFrame(const Method& method);

}  // namespace vm
