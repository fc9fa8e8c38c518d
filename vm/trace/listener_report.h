#pragma once

namespace vm::trace {

// -verbose:hooks: at exit, prints the calls and time of each listener.
void reportListenersAtExit();

}  // namespace vm::trace
