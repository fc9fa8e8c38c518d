#include "vm/runtime/process.h"

#include <optional>

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/model/thread.h"
#include "vm/model/vm.h"
#include "vm/upcalls/compiler.h"

namespace vm {

Process process;

int64_t Process::uptimeMillis() const { return (port::monotonicNanos() - startNanos) / port::kNanosPerMilli; }

void haltVm(int status) {
  // The first Thread to get here never releases this lock, so any later one blocks until the process ends.
  static port::Mutex firstCaller{port::LockRank::Halt};
  std::optional<port::LockGuard<port::Mutex>> untilExit;
  if (Thread* thread = Thread::currentOrNull()) {
    SafeRegion waiting(*thread);
    untilExit.emplace(firstCaller);
  }
  if (theVm.compiler != nullptr) theVm.compiler->shutDown();
  hooks::Hooks::fire(hooks::VmExiting{status});
  port::exitProcess(status);
}

}  // namespace vm
