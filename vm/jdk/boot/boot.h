// Boots the JDK: takes the VM from an empty heap to a class library that can run programs.
#pragma once

#include "vm/known/known.h"
#include "vm/model/thread.h"

namespace vm {

// The caller must have filled in theVm, adopted the thread, opened the boot class path and loaded libjava.so. This runs
// the three phases of java.lang.System's initialisation. After a failure, describeThrowable can still print the pending
// exception. If no exception is pending, the JDK has printed the cause itself.
Result<> bootJdk(Thread& thread);

}  // namespace vm
