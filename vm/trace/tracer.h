// -Xtrace: a listener for any event, which sends its records to the chosen outputs.
#pragma once

#include <memory>

#include "vm/trace/settings.h"

namespace vm::trace {

class Tracer;

// The trace lasts until it is stopped or the process ends, whether or not the caller keeps the pointer.
OrProblem<std::shared_ptr<Tracer>> start(Settings settings);
// Finishes the files. Another thread may still be making a record, which is dropped.
void stop(Tracer& tracer);

// Whether only a trace that starts with the VM gets this event.
[[nodiscard]] bool needsListenerFromStart(const hooks::EventType& type);

}  // namespace vm::trace
