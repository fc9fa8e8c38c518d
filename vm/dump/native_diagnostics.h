// -verbose:memory, -verbose:locks, -Xcheck:memory and -Xfail: the port library's view of the VM.
#pragma once

#include "options/values.h"

namespace vm {

// Call this before there are threads. The reports come at exit, and at SIGQUIT.
void startNativeDiagnostics(const options::Values& values);

}  // namespace vm
