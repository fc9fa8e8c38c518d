// Daemon threads that run the VM's own C++ code, but that Java code sees as ordinary threads.
#pragma once

#include "vm/model/thread.h"

namespace vm {

// Starts a daemon in the system thread group, which runs `body`. This returns only once the daemon's java.lang.Thread
// exists, so that a program finds the same threads, with the same ids, in every run. Returns false if the daemon could
// not be started.
bool startDaemon(Thread& thread, const char* name, void (*body)(Thread&));

}  // namespace vm
