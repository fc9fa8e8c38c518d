// -verbose:hooks: at exit, prints the calls and time of each listener.
#pragma once

#include "options/values.h"

namespace vm::trace {

// Does nothing unless the option is given.
void startListenerReport(const options::Values& values);

}  // namespace vm::trace
