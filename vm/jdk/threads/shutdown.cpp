#include "vm/jdk/threads/shutdown.h"

#include <atomic>

#include "port/system.h"
#include "port/thread_exit.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/known/known.h"
#include "vm/runtime/process.h"

namespace vm {
namespace {

constinit std::atomic<Thread*> endingThread = nullptr;
constinit std::atomic<int> statusOfMain = 0;
constinit std::atomic<bool> isDestroyed = false;

bool claimShutdown(Thread& thread) {
  Thread* none = nullptr;
  return endingThread.compare_exchange_strong(none, &thread);
}

void runShutdownHooks(Thread& thread) {
  if (known::Shutdown::shutdown.call(thread).failed()) thread.takeException();
}

}  // namespace

// A library makes its claim before it waits, and the launcher after. So the library wins when both are waiting.
void shutDownAfterMain(Thread& thread, int status) {
  statusOfMain = status;
  awaitUserThreads(thread);
  if (claimShutdown(thread)) return runShutdownHooks(thread);
  if (endingThread == &thread) return;  // `main` itself has destroyed the VM, from a native method
  const SafeRegion waiting(thread);
  for (port::Parker forever;;) forever.park();
}

bool destroyVm(Thread& thread) {
  if (!claimShutdown(thread)) return false;
  awaitUserThreads(thread);
  runShutdownHooks(thread);
  stopVm(thread, statusOfMain);
  isDestroyed = true;
  static const port::ThreadExitAction kExit([](void* /*thread*/) { port::exitWithHandlers(statusOfMain); });
  kExit.scheduleForThisThread(&thread);
  return true;
}

bool isVmDestroyed() { return isDestroyed; }

}  // namespace vm
