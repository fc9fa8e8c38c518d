#include "vm/runtime/truncated_files.h"

#include "port/address_map.h"
#include "port/instruction.h"
#include "vm/model/thread.h"
#include "vm/runtime/exceptions.h"

namespace vm {
namespace {

bool skipAccess(port::SignalContext& context) {
  Thread* thread = Thread::currentOrNull();
  // Two kinds of fault remain crashes. A thread that is not Running is in native code, which cannot be told of the
  // failure. An address below the heap's end is the VM's own, where the mapped files are the executable and the
  // snapshot.
  if (thread == nullptr || thread->safepoint.state != ThreadState::Running ||
      context.faultAddress() < port::kWidestHeapRange.end)
    return false;
  port::skipFaultingInstruction(context);
  thread->hasAccessFault = true;
  return true;
}

}  // namespace

void surviveTruncatedFiles() { port::installMissingPageHandler(skipAccess); }

Thrown raiseAccessFault(Thread& thread) {
  thread.hasAccessFault = false;
  thread.takeException();  // an exception that is already pending may be due to the skipped access
  return raiseMessage(thread, errors::kInternal, "a fault occurred in an unsafe memory access operation");
}

}  // namespace vm
