#include "vm/dump/truncated_files.h"

#include <utility>

#include "port/address_map.h"
#include "port/instruction.h"
#include "vm/runtime/threads.h"

namespace vm {
namespace {

constinit thread_local bool hasFaulted = false;

bool skipAccess(port::SignalContext& context) {
  Thread* thread = Thread::currentOrNull();
  // A JNI library cannot be told of the failure, and the files below the heap's end are the executable and its
  // snapshot.
  if (thread == nullptr || thread->state != ThreadState::Running || context.faultAddress() < port::kHeapRange.end)
    return false;
  port::skipFaultingInstruction(context);
  hasFaulted = true;
  // The thread holds no lock in such an access, so this may take one.
  request(*thread, Thread::kStopRequest);
  return true;
}

}  // namespace

void surviveTruncatedFiles() { port::installMissingPageHandler(skipAccess); }

bool takeAccessFault() { return std::exchange(hasFaulted, false); }

}  // namespace vm
