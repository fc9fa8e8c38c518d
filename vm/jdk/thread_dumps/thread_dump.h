// What every Java thread is doing and which locks it holds, at one instant: for SIGQUIT and java.lang.management.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vm/model/global_roots.h"
#include "vm/runtime/backtrace.h"

namespace vm {

struct ThreadSnapshot {
  struct HeldMonitor {
    Handle<Object> object;
    int32_t depth;  // of the frame that locked it, or -1 for JNI
  };

  int64_t id;
  int32_t osId;
  Handle<Object> javaThread;
  JavaStatus status;
  bool isSuspended;
  bool isInNative;
  bool awaitsMonitor;      // `awaited` is a monitor that it is queued to enter
  Handle<Object> awaited;  // a monitor, the object of Object.wait, or the blocker of LockSupport.park
  Handle<Object> owner;    // the java.lang.Thread that holds `awaited`
  uint64_t blockedCount;
  uint64_t waitedCount;
  std::vector<CodePosition> frames;
  std::vector<HeldMonitor> monitors;
  std::vector<Handle<Object>> synchronizers;

  [[nodiscard]] bool isParked() const { return status == JavaStatus::Parked || status == JavaStatus::TimedParked; }
};

struct SnapshotDetail {
  size_t maxFrames = 0;
  bool monitors = false;
  bool synchronizers = false;               // walks the heap
  std::optional<std::vector<int64_t>> ids;  // of the threads that are wanted, if not all are
};

// Stops the world. The snapshots' handles are made in the list. Oldest thread first.
std::vector<ThreadSnapshot> snapshotThreads(Thread& thread, HandleList& handles, SnapshotDetail detail);
// Among what snapshotThreads gave. Null if it is not there.
ThreadSnapshot* findSnapshot(std::vector<ThreadSnapshot>& threads, int64_t id);

// For a Thread[]: every frame of each that is alive. Stops the world, and keeps the frames' classes alive with handles
// in the caller's scope.
std::vector<std::optional<std::vector<CodePosition>>> stacksOf(Thread& thread, Handle<Array> javaThreads);

// Each cycle of threads that wait for one another's locks.
std::vector<std::vector<const ThreadSnapshot*>> findDeadlocks(const std::vector<ThreadSnapshot>& threads,
                                                              bool monitorsOnly);

std::string formatThreadDump(Thread& thread);
// The current thread's frames, one to a line. Reaches no safepoint.
std::string formatOwnStack(Thread& thread);

}  // namespace vm
