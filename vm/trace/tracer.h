// -Xtrace: a listener for any event, which sends its records to the chosen outputs.
#pragma once

#include "vm/trace/settings.h"

namespace vm::trace {

// Starts a trace, which lasts as long as the process.
Problem start(Settings settings);

}  // namespace vm::trace
