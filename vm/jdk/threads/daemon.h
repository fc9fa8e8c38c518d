#pragma once

#include "vm/model/thread.h"

namespace vm {

// Starts a daemon of the system thread group that runs C++ for ever. It returns once the java.lang.Thread exists, so
// that a program finds the same threads, with the same ids, in every run. False if it could not be started.
bool startDaemon(Thread& thread, const char* name, void (*body)(Thread&));

}  // namespace vm
