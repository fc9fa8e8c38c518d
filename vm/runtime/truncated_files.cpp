#include "vm/runtime/truncated_files.h"

#include "port/address_map.h"
#include "port/instruction.h"
#include "vm/model/thread.h"
#include "vm/runtime/exceptions.h"

namespace vm {
namespace {

bool skipAccess(port::SignalContext& context) {
  Thread* thread = Thread::currentOrNull();
  // A JNI library cannot be told of the failure, and the files below the heap's end are the executable and its
  // snapshot.
  if (thread == nullptr || thread->safepoint.state != ThreadState::Running ||
      context.faultAddress() < port::kHeapRange.end)
    return false;
  port::skipFaultingInstruction(context);
  thread->hasAccessFault = true;
  return true;
}

}  // namespace

void surviveTruncatedFiles() { port::installMissingPageHandler(skipAccess); }

Thrown raiseAccessFault(Thread& thread) {
  thread.hasAccessFault = false;
  thread.takeException();  // whatever came of the bytes that were not there
  return raiseMessage(thread, errors::kInternal, "a fault occurred in an unsafe memory access operation");
}

}  // namespace vm
