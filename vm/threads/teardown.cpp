#include "vm/threads/teardown.h"

#include "vm/model/thread_list.h"
#include "vm/model/unframed_locks.h"
#include "vm/model/vm.h"
#include "vm/threads/monitors.h"
#include "vm/upcalls/jni_services.h"

namespace vm {

void deleteThread(Thread& thread) {
  theVm.jni->forgetThread(thread);
  if (UnframedLocks* locks = thread.locking.unframedLocks) {
    while (!locks->isEmpty()) releaseUnframedLocks(thread, locks->anyTaker());
    delete std::exchange(thread.locking.unframedLocks, nullptr);
  }
  freeThread(thread);
}

}  // namespace vm
