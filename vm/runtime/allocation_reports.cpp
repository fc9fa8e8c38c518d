#include "vm/runtime/allocation_reports.h"

#include <utility>

#include "gc/heap.h"
#include "vm/model/vm.h"

namespace vm {

Ref<Object> reportAllocation(Thread& thread, AllocationReports::Receiver receiver, Ref<Object> object) {
  static constinit thread_local bool isReporting = false;
  // A thread that is about to throw StackOverflowError is in no state to run Java code.
  const bool canRunJava = thread.currentThread != nullptr && thread.hasStackRoom();
  if (isReporting || !canRunJava) return object;
  HandleScope scope(thread);
  const Handle<Object> held = scope.hold(object);
  isReporting = true;
  receiver(thread, held);
  isReporting = false;
  theVm.heap->treatAsNew(*held.get().get());
  return held.get();
}

Ref<Object> reportSample(Thread& thread, Ref<Object> object) {
  const AllocationReports::Receiver receiver = allocationReports.ofSamples;
  if (receiver == nullptr) return object;
  allocationReports.hasReportedSample = true;
  // Compiled code puts off a suspension while it allocates, but a receiver may take any time.
  const bool wasDeferring = std::exchange(thread.compiler.defersSuspension, false);
  object = reportAllocation(thread, receiver, object);
  thread.compiler.defersSuspension = wasDeferring;
  return object;
}

}  // namespace vm
