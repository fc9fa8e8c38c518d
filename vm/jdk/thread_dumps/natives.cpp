#include "vm/jdk/thread_dumps/natives.h"

#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/stack_traces/stack_trace.h"
#include "vm/jdk/thread_dumps/thread_dump.h"
#include "vm/known/known.h"
#include "vm/model/vm.h"

namespace vm {
namespace {

namespace Snapshot = known::ThreadSnapshot;

Result<Ref<Array>> dumpThreads(Thread& thread, Handle<Array> threads) {
  HandleList handles;
  std::vector<Handle<Object>> wanted;
  wanted.reserve(threads->length);
  for (int32_t i = 0; i < threads->length; ++i) wanted.push_back(handles.hold(threads->load(i)));
  const std::vector<std::optional<ThreadRecord>> records =
      recordEach(thread, handles, wanted, {.maxFrames = SIZE_MAX, .hiddenFrames = true});
  Class& traceType = *TRY(arrayOf(thread, *TRY(known::StackTraceElement::klass.load(thread))));
  return buildArray(thread, traceType, records.size(), [&](size_t i) -> Result<Ref<Object>> {
    return records[i] ? TRY(newStackTrace(thread, records[i]->frames)) : nullptr;
  });
}

Result<Ref<Object>> getStackTrace(Thread& thread, Handle<Object> self) {
  HandleList handles;
  const std::optional<ThreadRecord> record =
      recordEach(thread, handles, {&self, 1}, {.maxFrames = theVm.settings.maxTraceFrames()})[0];
  return record ? TRY(newStackTrace(thread, record->frames)) : nullptr;
}

Result<Ref<Array>> describeLocks(Thread& thread, const std::vector<ThreadRecord::HeldMonitor>& monitors) {
  Class& type = *TRY(known::ThreadLock::klass.load(thread));
  return buildArray(thread, type, monitors.size(), [&](size_t i) -> Result<Ref<Object>> {
    const Ref<Object> lock = TRY(known::ThreadLock::klass.allocate(thread));
    known::ThreadLock::depth.set(lock, monitors[i].depth);
    known::ThreadLock::object.set(lock, monitors[i].object);
    return lock;
  });
}

// The JDK writes its own thread dumps, which list virtual threads too, from these snapshots.
Result<Ref<Object>> createSnapshot(Thread& thread, Handle<Object> target) {
  enum BlockerType : uint8_t { ParkBlocker, WaitingToLock, WaitingOn };  // as ThreadSnapshot.BlockerLockType
  HandleList handles;
  const std::optional<ThreadRecord> record =
      recordEach(thread, handles, {&target, 1}, {.maxFrames = theVm.settings.maxTraceFrames(), .monitors = true})[0];
  if (!record) return nullptr;
  const Handle<Array> trace = thread.hold(TRY(newStackTrace(thread, record->frames)));
  TRY(known::StackTraceElement::finishAll.call(thread, trace));
  const Handle<Array> locks = thread.hold(TRY(describeLocks(thread, record->monitors)));
  const Ref<Object> snapshot = TRY(Snapshot::klass.allocate(thread));
  Snapshot::name.set(snapshot, known::Thread::name.get(target));
  Snapshot::threadStatus.set(snapshot, record->status);
  Snapshot::carrierThread.set(snapshot, record->carrier);
  Snapshot::stackTrace.set(snapshot, trace);
  Snapshot::locks.set(snapshot, locks);
  Snapshot::blockerObject.set(snapshot, record->awaited);
  Snapshot::blockerTypeOrdinal.set(snapshot, record->awaitsMonitor ? WaitingToLock
                                             : record->isParked()  ? ParkBlocker
                                                                   : WaitingOn);
  return snapshot;
}

}  // namespace

void bindThreadDumpNatives(NativeTable& natives) {
  natives.bind<dumpThreads>("java/lang/Thread", "dumpThreads");
  natives.bind<getStackTrace>("java/lang/Thread", "getStackTrace0", kSince21);
  natives.bind<createSnapshot>("jdk/internal/vm/ThreadSnapshot", "create", kSince25);
}

}  // namespace vm
