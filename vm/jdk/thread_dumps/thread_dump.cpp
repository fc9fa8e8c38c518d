#include "vm/jdk/thread_dumps/thread_dump.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "gc/heap.h"
#include "port/thread.h"
#include "port/time.h"
#include "vm/continuations/stack_chunk.h"
#include "vm/known/known.h"
#include "vm/model/thread_list.h"
#include "vm/model/unframed_locks.h"
#include "vm/model/vm.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"
#include "vm/stack/frame_cursor.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"
#include "vm/threads/virtual_thread_object.h"

namespace vm {
namespace {

// Keeps the classes of recorded frames from being unloaded. A handle to one class keeps its whole loader alive, so one
// handle for each loader is enough. A handle for each frame could overflow the thread's handle area.
class ClassKeeper {
 public:
  explicit ClassKeeper(Thread& thread) : thread_(thread) {}

  void keep(const Class& type) {
    if (!type.loader->isPermanent && loaders_.insert(type.loader).second)
      static_cast<void>(thread_.hold(type.mirror()));
  }

 private:
  Thread& thread_;
  std::unordered_set<const Loader*> loaders_;
};

Ref<Object> monitorOwner(const Object& object) {
  const Thread* owner = object.lockOwner == 0 ? nullptr : threadWithLockId(object.lockOwner);
  return owner == nullptr ? nullptr : objectOf(*owner);
}

void recordAwaited(HandleList& handles, const MonitorWaiter& waiter, ThreadRecord& record) {
  record.awaitsMonitor = waiter.blockedOn != nullptr;
  if (const Monitor* monitor = record.awaitsMonitor ? waiter.blockedOn : waiter.waitingOn) {
    record.awaited = handles.hold(Ref<Object>(monitor->object));
    record.owner = handles.hold(monitorOwner(*monitor->object));
  } else if (record.isParked()) {
    record.awaited = handles.hold(known::Thread::parkBlocker.get(record.javaThread));
    if (record.awaited && known::AbstractOwnableSynchronizer::klass.isInstance(record.awaited)) {
      record.owner = handles.hold(known::AbstractOwnableSynchronizer::exclusiveOwnerThread.get(record.awaited));
    }
  }
}

void recordFrames(HandleList& handles, const Thread& target, StackOwner owner, const RecordDetail& detail,
                  ClassKeeper& classes, ThreadRecord& record) {
  for (FrameCursor frame(target, owner); frame && record.frames.size() < detail.maxFrames; frame.next()) {
    const std::vector<Object*> monitors = detail.monitors ? frame.monitors() : std::vector<Object*>();
    for (size_t i = monitors.size(); i-- > 0;) {
      // A frame also lists a lock that it is waiting for. All unmounted threads have one id, so the owner cannot tell.
      const bool isAwaited = !record.isParked() && record.awaited.get().get() == monitors[i];
      if (monitors[i]->lockOwner != target.lockId || (isAwaited && target.lockId == kUnmountedLockId)) continue;
      record.monitors.push_back({handles.hold(Ref<Object>(monitors[i])), static_cast<int32_t>(record.frames.size())});
    }
    classes.keep(frame.method().version());
    if (detail.hiddenFrames || theVm.settings.showsHiddenFrames || !frame.method().isHidden)
      record.frames.push_back({&frame.method(), frame.bci()});
  }
}

// Adds the monitors that the thread entered through JNI, unless they are already listed.
void recordJniMonitors(HandleList& handles, const Thread& target, ThreadRecord& record) {
  constexpr int32_t kNoFrame = -1;
  if (target.locking.unframedLocks == nullptr) return;
  std::unordered_set<const Object*> listed;
  for (const ThreadRecord::HeldMonitor& monitor : record.monitors) listed.insert(monitor.object.get().get());
  for (Object* object : target.locking.unframedLocks->objectsOf(UnframedLocks::kByJni)) {
    if (object->lockOwner == target.lockId && listed.insert(object).second)
      record.monitors.push_back({handles.hold(Ref<Object>(object)), kNoFrame});
  }
}

ThreadRecord recordOf(HandleList& handles, Thread& target, const RecordDetail& detail, ClassKeeper& classes) {
  Handle<Object> javaThread = handles.hold(objectOf(target));
  const FrameCursor newest(target);
  ThreadRecord record{.id = known::Thread::tid.get(javaThread),
                      .osId = target.identity.osId,
                      .javaThread = javaThread,
                      .status = platform_thread::kStatus.get(javaThread),
                      .isSuspended = (target.safepoint.poll & Thread::kSuspendRequest) != 0,
                      .isInNative = newest && newest.method().jni.signature != nullptr,
                      .blockedCount = target.locking.blockedCount,
                      .waitedCount = target.blocking.waitedCount};
  if (detail.usage) {
    record.cpuNanos = cpuNanosOf(target);
    record.allocatedBytes = allocatedBytesOf(target);
  }
  recordAwaited(handles, target.locking, record);
  // A carrier counts as waiting for its virtual thread, unless that thread gets a record of its own.
  if (target.carriesVirtualThread() && record.status == JavaStatus::Runnable && !detail.mountedThreads) {
    record.status = JavaStatus::Waiting;
    record.awaited = record.owner = handles.hold(Ref<Object>(target.currentThread));
  }
  recordFrames(handles, target, StackOwner::Carrier, detail, classes, record);
  if (detail.monitors) recordJniMonitors(handles, target, record);
  return record;
}

// `carrier` is null if the thread is not mounted. A thread that is about to run, or to end, has no frames.
ThreadRecord recordOfVirtual(HandleList& handles, Ref<Object> virtualThread, const Thread* carrier,
                             const RecordDetail& detail, ClassKeeper& classes) {
  ThreadRecord record{.id = known::Thread::tid.get(virtualThread),
                      .javaThread = handles.hold(virtualThread),
                      .carrier = handles.hold(known::VirtualThread::carrierThread.get(virtualThread)),
                      .status = statusOfVirtualThread(virtualThread)};
  if (const StackChunk chunk(known::VirtualThread::cont.get(virtualThread)); chunk.hasFrames()) {
    const MonitorWaiter* waiter = chunk.image().header().waiter;
    recordAwaited(handles, waiter != nullptr ? *waiter : MonitorWaiter(), record);
    recordFrames(handles, chunk.view()->thread(), StackOwner::Both, detail, classes, record);
  } else if (carrier != nullptr && carrier->carriesVirtualThread()) {
    recordAwaited(handles, carrier->locking, record);
    recordFrames(handles, *carrier, StackOwner::CurrentThread, detail, classes, record);
  }
  return record;
}

// A java.util.concurrent lock records its owner, but a thread has no list of the locks that it owns. Finding them
// therefore takes a walk of the heap.
class SynchronizerFinder final : public gc::ObjectVisitor {
 public:
  SynchronizerFinder(HandleList& handles, std::vector<ThreadRecord>& threads) : handles_(handles), threads_(threads) {}

  void visit(gc::Object& untyped) override {
    Ref<Object> object(static_cast<Object*>(&untyped));
    Ref<Object> owner = known::AbstractOwnableSynchronizer::klass.isInstance(object)
                            ? known::AbstractOwnableSynchronizer::exclusiveOwnerThread.get(object)
                            : nullptr;
    ThreadRecord* record = owner ? findRecord(threads_, known::Thread::tid.get(owner)) : nullptr;
    if (record != nullptr) record->synchronizers.push_back(handles_.hold(object));
  }

 private:
  HandleList& handles_;
  std::vector<ThreadRecord>& threads_;
};

std::string_view describeStatus(JavaStatus status) {
  switch (status) {
    case JavaStatus::Sleeping:
      return "TIMED_WAITING (sleeping)";
    case JavaStatus::Waiting:
      return "WAITING (on object monitor)";
    case JavaStatus::TimedWaiting:
      return "TIMED_WAITING (on object monitor)";
    case JavaStatus::Parked:
      return "WAITING (parking)";
    case JavaStatus::TimedParked:
      return "TIMED_WAITING (parking)";
    case JavaStatus::Blocked:
      return "BLOCKED (on object monitor)";
    default:
      return "RUNNABLE";
  }
}

std::string formatFrame(const Method& method, int bci) {
  const SymbolRef& file = method.declaration().version().sourceFile();
  int line = method.lineNumber(bci);
  std::string place = method.access.isNative() ? "Native Method" : file == nullptr ? "Unknown Source" : file->chars();
  if (file != nullptr && line >= 0) place += ":" + std::to_string(line);
  const Module* module = method.holder->package->module;
  if (module != nullptr) place = fmt::format("{}/{}", module->name->text(), place);
  return fmt::format("\tat {}.{}({})\n", method.holder->externalName(), method.name->text(), place);
}

std::string describeObject(Ref<Object> object) {
  return fmt::format("<{:#018x}> (a {})", reinterpret_cast<uintptr_t>(object.get()), object->type().externalName());
}

std::string quotedName(Ref<Object> javaThread) {
  return '"' + toModifiedUtf8(known::Thread::name.get(javaThread)) + '"';
}

std::string traitsOf(const ThreadRecord& thread, const RecordDetail& detail) {
  if (thread.carrier) return "virtual, mounted on " + quotedName(thread.carrier);
  const std::string usage =
      detail.usage ? fmt::format("cpu={:.2f}ms allocated={}B ",
                                 static_cast<double>(thread.cpuNanos) / port::kNanosPerMilli, thread.allocatedBytes)
                   : "";
  return fmt::format("{}prio={} {}nid={:#x}", platform_thread::kDaemon.get(thread.javaThread) ? "daemon " : "",
                     platform_thread::kPriority.get(thread.javaThread), usage, thread.osId);
}

std::string formatSynchronizers(const ThreadRecord& thread) {
  std::string text = "\n   Locked ownable synchronizers:\n";
  for (const Handle<Object> lock : thread.synchronizers) text += fmt::format("\t- {}\n", describeObject(lock));
  return thread.synchronizers.empty() ? text + "\t- None\n" : text;
}

std::string formatThread(const ThreadRecord& thread, const RecordDetail& detail) {
  std::string text = fmt::format("{} #{} {}\n   java.lang.Thread.State: {}\n", quotedName(thread.javaThread), thread.id,
                                 traitsOf(thread, detail), describeStatus(thread.status));
  auto monitor = thread.monitors.begin();
  for (int32_t depth = 0; const CodePosition& frame : thread.frames) {
    text += formatFrame(*frame.method, frame.bci);
    if (depth == 0 && thread.awaited) {
      std::string_view verb = thread.awaitsMonitor ? "waiting to lock"
                              : thread.isParked()  ? "parking to wait for"
                                                   : "waiting on";
      text += fmt::format("\t- {} {}\n", verb, describeObject(thread.awaited));
    }
    for (; monitor != thread.monitors.end() && monitor->depth == depth; ++monitor) {
      text += fmt::format("\t- locked {}\n", describeObject(monitor->object));
    }
    ++depth;
  }
  if (detail.synchronizers) text += formatSynchronizers(thread);
  return text + "\n";
}

}  // namespace

// A thread that has been started but has not yet run has the osId 0, which the operating system would take to mean the
// calling thread.
int64_t cpuNanosOf(const Thread& thread) {
  return thread.identity.osId == 0 ? 0 : port::threadCpuNanos(thread.identity.osId);
}

std::vector<ThreadRecord> recordThreads(Thread& thread, HandleList& handles, RecordDetail detail) {
  if (detail.ids) std::ranges::sort(*detail.ids);
  StoppedWorld stopped(thread);
  ClassKeeper classes(thread);
  std::vector<ThreadRecord> records;
  forEachThread([&](Thread& target) {
    if (!isAlive(target)) return;
    if (detail.ids && !std::ranges::binary_search(*detail.ids, known::Thread::tid.get(objectOf(target)))) return;
    records.push_back(recordOf(handles, target, detail, classes));
    if (target.currentThread == target.javaThread) return;
    const Ref<Object> carried(target.currentThread);
    if (detail.mountedThreads) {
      records.push_back(recordOfVirtual(handles, carried, &target, detail, classes));
    } else if (ThreadRecord& carrier = records.back(); !carrier.awaited) {
      // java.lang.management describes a carrier as waiting for a lock that is its virtual thread, and is owned by it.
      carrier.status = JavaStatus::Waiting;
      carrier.awaited = carrier.owner = handles.hold(carried);
    }
  });
  std::ranges::sort(records, {}, &ThreadRecord::id);
  if (detail.synchronizers) {
    SynchronizerFinder finder(handles, records);
    theVm.heap->forEachObject(finder);
  }
  return records;
}

ThreadRecord* findRecord(std::vector<ThreadRecord>& threads, int64_t id) {
  auto found = std::ranges::lower_bound(threads, id, {}, &ThreadRecord::id);
  return found != threads.end() && found->id == id ? &*found : nullptr;
}

std::vector<std::optional<ThreadRecord>> recordEach(Thread& thread, HandleList& handles,
                                                    std::span<const Handle<Object>> javaThreads,
                                                    const RecordDetail& detail) {
  std::vector<std::optional<ThreadRecord>> records(javaThreads.size());
  ClassKeeper classes(thread);
  StoppedWorld stopped(thread);
  for (size_t i = 0; i < records.size(); ++i) {
    const Ref<Object> wanted = javaThreads[i];
    if (!known::VirtualThread::klass.isInstance(wanted)) {
      withThreadOf(wanted, [&](Thread& target) { records[i] = recordOf(handles, target, detail, classes); });
    } else if (virtualStateOf(wanted) != VirtualState::Terminated) {
      const Ref<Object> carrier = known::VirtualThread::carrierThread.get(wanted);
      records[i] =
          recordOfVirtual(handles, wanted, carrier ? known::Thread::vmThread.get(carrier) : nullptr, detail, classes);
    }
  }
  return records;
}

std::vector<std::vector<const ThreadRecord*>> findDeadlocks(const std::vector<ThreadRecord>& threads,
                                                            bool monitorsOnly) {
  std::unordered_map<const Object*, const ThreadRecord*> unvisited;
  for (const ThreadRecord& thread : threads) unvisited[thread.javaThread.get().get()] = &thread;

  // In the wait-for graph, each thread has at most one successor. Follow each chain until it ends or reaches a thread
  // that was already visited. If that thread is in the same chain, the chain ends in a cycle.
  std::vector<std::vector<const ThreadRecord*>> cycles;
  for (const ThreadRecord& first : threads) {
    std::vector<const ThreadRecord*> chain;
    const Object* next = first.javaThread.get().get();
    while (auto entry = unvisited.extract(next)) {
      const ThreadRecord& thread = *chain.emplace_back(entry.mapped());
      next = thread.awaitsMonitor || (thread.isParked() && !monitorsOnly) ? thread.owner.get().get() : nullptr;
    }
    auto start =
        std::ranges::find(chain, next, [](const ThreadRecord* thread) { return thread->javaThread.get().get(); });
    if (start != chain.end()) cycles.emplace_back(start, chain.end());
  }
  return cycles;
}

std::string formatThreadDump(Thread& thread, RecordDetail extras) {
  HandleScope scope(thread);
  HandleList handles;
  extras.maxFrames = theVm.settings.maxTraceFrames();
  extras.monitors = extras.mountedThreads = true;
  std::vector<ThreadRecord> threads = recordThreads(thread, handles, extras);
  port::LocalTime now = port::localTime(port::wallClockNanos());
  std::string text = fmt::format("{}-{:02}-{:02} {:02}:{:02}:{:02}\nFull thread dump Vitrine:\n\n", now.year, now.month,
                                 now.day, now.hour, now.minute, now.second);
  for (const ThreadRecord& record : threads) text += formatThread(record, extras);
  const std::vector<std::vector<const ThreadRecord*>> cycles = findDeadlocks(threads, false);
  for (const std::vector<const ThreadRecord*>& cycle : cycles) {
    text += "Found one Java-level deadlock:\n=============================\n";
    for (const ThreadRecord* member : cycle) {
      text += fmt::format("{}:\n  waiting for {},\n  which is held by {}\n", quotedName(member->javaThread),
                          describeObject(member->awaited), quotedName(member->owner));
    }
    text += "\n";
  }
  if (!cycles.empty()) text += fmt::format("Found {} deadlock{}.\n\n", cycles.size(), cycles.size() == 1 ? "" : "s");
  return text;
}

std::string formatOwnStack(Thread& thread) {
  const port::NoSafepointScope noSafepoint;
  std::string text;
  for (FrameCursor frame(thread); frame; frame.next()) {
    if (!frame.method().isHidden) text += formatFrame(frame.method(), frame.bci());
  }
  return text;
}

}  // namespace vm
