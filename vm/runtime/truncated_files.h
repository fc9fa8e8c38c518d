// Turns a fault on a memory-mapped file into an InternalError. The fault occurs when a file is truncated while a
// program is still reading it through Unsafe or a MappedByteBuffer.
#pragma once

#include "vm/model/result.h"

namespace vm {

struct Thread;

// Installs the signal handler. A handler cannot create an exception, so it skips the faulting instruction and sets
// Thread::hasAccessFault. The code that called the native method tests the flag when that method returns.
void surviveTruncatedFiles();

// Clears Thread::hasAccessFault and throws the InternalError.
Thrown raiseAccessFault(Thread& thread);

}  // namespace vm
