// -Xtrace: a listener for any event, which sends its records to the chosen outputs.
#pragma once

#include "vm/trace/settings.h"

namespace vm::trace {

// The trace lasts as long as the process.
Problem start(Settings settings);

}  // namespace vm::trace
