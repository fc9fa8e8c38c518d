// Thread dumps: what every Java thread is doing and which locks it holds, at one instant. SIGQUIT and
// java.lang.management use them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vm/model/global_roots.h"
#include "vm/runtime/backtrace.h"

namespace vm {

// A copy of one thread's state, taken while the world is stopped.
struct ThreadRecord {
  struct HeldMonitor {
    Handle<Object> object;
    int32_t depth;  // the index in `frames` of the frame that locked the object, or -1 if JNI locked it
  };

  int64_t id;
  int32_t osId;
  Handle<Object> javaThread;
  Handle<Object> carrier;  // of a virtual thread that is mounted
  JavaStatus status;
  bool isSuspended;
  bool isInNative;
  bool awaitsMonitor;      // whether the thread is queued to enter the monitor of `awaited`
  Handle<Object> awaited;  // a monitor, the object of Object.wait, or the blocker of LockSupport.park
  Handle<Object> owner;    // the java.lang.Thread that holds `awaited`
  uint64_t blockedCount;
  uint64_t waitedCount;
  int64_t cpuNanos;  // this and the next only with RecordDetail::usage
  int64_t allocatedBytes;
  std::vector<CodePosition> frames;
  std::vector<HeldMonitor> monitors;
  std::vector<Handle<Object>> synchronizers;  // the java.util.concurrent locks that the thread owns

  [[nodiscard]] bool isParked() const { return status == JavaStatus::Parked || status == JavaStatus::TimedParked; }
};

// Says how much to record.
struct RecordDetail {
  size_t maxFrames = 0;
  bool hiddenFrames = false;
  bool monitors = false;
  bool synchronizers = false;               // finding these takes a walk of the whole heap
  bool usage = false;                       // of the processor and the heap
  bool mountedThreads = false;              // also record the virtual thread that a thread is carrying
  std::optional<std::vector<int64_t>> ids;  // the threads to record; all threads if absent
};

int64_t cpuNanosOf(const Thread& thread);

// Stops the world and records the live threads, sorted by id. The records' handles are made in `handles`.
std::vector<ThreadRecord> recordThreads(Thread& thread, HandleList& handles, RecordDetail detail);
// Searches the result of recordThreads. Returns null if no thread has this id.
ThreadRecord* findRecord(std::vector<ThreadRecord>& threads, int64_t id);

// Stops the world and records these platform or virtual threads. A thread that is not alive gets no record.
std::vector<std::optional<ThreadRecord>> recordEach(Thread& thread, HandleList& handles,
                                                    std::span<const Handle<Object>> javaThreads,
                                                    const RecordDetail& detail);

// Returns each cycle of threads that wait for one another's locks. `monitorsOnly` leaves out java.util.concurrent's
// locks.
std::vector<std::vector<const ThreadRecord*>> findDeadlocks(const std::vector<ThreadRecord>& threads,
                                                            bool monitorsOnly);

// Of `extras`, only `synchronizers` and `usage` count.
std::string formatThreadDump(Thread& thread, RecordDetail extras = {});
// Formats the current thread's frames, one to a line, without reaching a safepoint.
std::string formatOwnStack(Thread& thread);

}  // namespace vm
