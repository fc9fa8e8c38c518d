// The table of `jmap -histo`: how many objects of each class the heap holds, and how many bytes they take.
#pragma once

#include <string>

#include "vm/model/thread.h"

namespace vm {

// Stops the world. Dead objects count too, so collect first to leave them out.
std::string formatClassHistogram(Thread& thread);

}  // namespace vm
