#include "port/thread_exit.h"

#include <pthread.h>

#include "port/check.h"

namespace port {

ThreadExitAction::ThreadExitAction(void (*action)(void* data)) {
  if (pthread_key_create(&key_, action) != 0) fatal("the process has used up its keys for thread-specific data");
}

void ThreadExitAction::scheduleForThisThread(void* data) const { pthread_setspecific(key_, data); }

}  // namespace port
