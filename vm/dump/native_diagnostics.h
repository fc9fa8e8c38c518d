// The options that turn on the port library's diagnostics: -verbose:memory, -verbose:locks, -Xcheck:memory and -Xfail.
#pragma once

#include "options/values.h"

namespace vm {

// Call this before any other thread starts. The reports are printed at exit and at SIGQUIT.
void startNativeDiagnostics(const options::Values& values);

}  // namespace vm
