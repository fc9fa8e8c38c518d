// Deletes a thread, together with everything that the subsystems keep for it.
#pragma once

#include "vm/model/thread.h"

namespace vm {

// The thread itself calls this while Running. If the thread was never adopted, its creator calls this instead.
void deleteThread(Thread& thread);

}  // namespace vm
