// From an empty heap to a JDK that can run programs.
#pragma once

#include "vm/known/known.h"
#include "vm/model/thread.h"

namespace vm {

// Needs theVm filled in, an adopted thread, the boot class path open and libjava.so loaded. Runs the three phases of
// System's initialisation. After a failure, describeThrowable can still print the exception; if none is pending, the
// JDK has printed the cause itself.
Result<> bootJdk(Thread& thread);

}  // namespace vm
