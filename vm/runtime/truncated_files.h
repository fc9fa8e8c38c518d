#pragma once

#include "vm/model/result.h"

namespace vm {

struct Thread;

// From now on, an access to a part of a mapped file that has been cut off is no crash. A signal handler cannot make an
// exception, so it skips the access and sets Thread::hasAccessFault. Whoever called the native tests that on return.
void surviveTruncatedFiles();

// Throws the InternalError that the thread is owed.
Thrown raiseAccessFault(Thread& thread);

}  // namespace vm
