#pragma once

namespace vm {

// From now on, an access through Unsafe to a part of a mapped file that has been cut off is no crash. The access is
// skipped, and the thread throws InternalError when it next polls.
void surviveTruncatedFiles();

// Whether this thread is owed that error. The signal handler cannot allocate it.
bool takeAccessFault();

}  // namespace vm
