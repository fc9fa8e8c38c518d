#pragma once

#include "vm/launcher/options.h"
#include "vm/model/thread.h"

namespace vm::launcher {

// On the main thread of a booted JDK: runs `main`, waits for the other threads, runs the shutdown hooks, and gives the
// exit status.
int runProgram(Thread& thread, const Options& options);

}  // namespace vm::launcher
