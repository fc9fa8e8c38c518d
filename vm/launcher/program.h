// Runs the user's program, from loading its main class to shutdown.
#pragma once

#include "vm/launcher/options.h"
#include "vm/model/thread.h"

namespace vm::launcher {

// Call this on the main thread once the JDK has booted. It runs `main`, waits for the other non-daemon threads, runs
// the shutdown hooks, and returns the exit status.
int runProgram(Thread& thread, const Options& options);

}  // namespace vm::launcher
