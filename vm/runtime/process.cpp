#include "vm/runtime/process.h"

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
  static port::Mutex firstCaller{"halt"};  // any other waits here for the end
  if (Thread* thread = Thread::currentOrNull()) {
    SafeRegion waiting(*thread);
    firstCaller.lock();
  }
  if (theVm.compiler != nullptr) theVm.compiler->shutDown();
  hooks::Hooks::fire(hooks::VmExiting{status});
  port::exitProcess(status);
}

}  // namespace vm
