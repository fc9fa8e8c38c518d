// -verbose:memory, -verbose:locks, -Xcheck:memory and -Xfail: the port library's view of the VM.
#pragma once

#include <vector>

#include "port/faults.h"

namespace vm {

struct NativeDiagnostics {
  bool reportsMemory = false;
  bool reportsLocks = false;
  bool checksMemory = false;
  std::vector<port::FaultPlan> faults;
};

// Before there are threads. The reports come at exit, and at SIGQUIT.
void startNativeDiagnostics(const NativeDiagnostics& wanted);

}  // namespace vm
