// The VM's state for one thread, and the scopes that manage its handles and its safepoint state. model/thread_list.h
// explains how threads are stopped.
#pragma once

#include <cstdint>

#include "gc/client.h"
#include "vm/model/object.h"
#include "vm/model/result.h"
#include "vm/model/slot.h"
#include "vm/model/thread_parts.h"
#include "vm/support/atomics.h"
#include "vm/support/low.h"

namespace vm {

// The values of java.lang.Thread.threadStatus. The JDK expects combinations of JVMTI's thread state bits.
enum class JavaStatus : int32_t {
  New = 0,
  Terminated = 0x2,
  Runnable = 0x5,
  Sleeping = 0xe1,
  Waiting = 0x191,
  TimedWaiting = 0x1a1,
  Parked = 0x291,
  TimedParked = 0x2a1,
  Blocked = 0x401,
};

struct Thread : gc::Mutator {
  // Bits of SafepointPart::poll.
  static constexpr uint32_t kSafepointRequest = 1;
  static constexpr uint32_t kSuspendRequest = 2;
  static constexpr uint32_t kStopRequest = 4;
  static constexpr uint32_t kThrottleRequest = 8;  // see gc::Heap::throttle
  // The inspector sets this bit from another process, without the lock, so it has a byte of the word to itself.
  static constexpr uint32_t kInspectionRequest = 0x100;

  // Native stack that compiled code and the interpreter leave below stack.nativeLimit, for the runtime and JNI
  // libraries.
  static constexpr size_t kStackReserve = size_t{192} << 10;

  // The fields that compiled code and the interpreter use most come first, where an offset fits in one byte.
  SafepointPart safepoint;
  uint16_t lockId = 0;          // stored in the header of each object that the thread has locked
  bool hasAccessFault = false;  // an InternalError is due: see runtime/truncated_files.h
  bool isTakingLock = false;    // see threads/lock_reservation.cpp
  InterpreterPart interpreter;
  Object* pendingException = nullptr;
  Object* currentThread =
      nullptr;                   // what Thread.currentThread() gives: javaThread, or a virtual thread that it carries
  Object* javaThread = nullptr;  // the platform thread's own java.lang.Thread; null in the VM's own threads
  StackPart stack;
  HandlesPart handles;
  CompilerPart compiler;
  ContinuationPart continuations;
  JniPart jni;
  LockingPart locking;
  BlockingPart blocking;
  SamplingPart sampling;
  DebuggingPart debugging;
  IdentityPart identity;
  DormancyPart dormancy;
  ToolPart tools;
  Thread* next = nullptr;  // in the thread list
  Thread* previous = nullptr;

  static Thread* currentOrNull();
  static Thread& current() { return *currentOrNull(); }

  void setJavaThread(Ref<Object> object) { currentThread = javaThread = object.get(); }
  [[nodiscard]] bool carriesVirtualThread() const { return continuations.virtualBase != nullptr; }
  [[nodiscard]] bool defersSuspension() const {
    return compiler.defersSuspension || tools.suspensionDeferrals != 0 || tools.ignoresSuspension;
  }

  [[nodiscard]] bool hasException() const { return pendingException != nullptr; }
  Thrown raise(Ref<Object> exception) {
    pendingException = exception.get();
    return {};
  }
  Ref<Object> takeException() {
    Ref<Object> exception(pendingException);
    pendingException = nullptr;
    return exception;
  }

  // Makes a handle that lasts until the innermost HandleScope ends. Every native that the VM binds runs in such a
  // scope.
  template <typename T>
  [[nodiscard]] Handle<T> hold(Ref<T> object) {
    if (handles.distanceFromBase(handles.top) >= HandlesPart::kFirstSlots) [[unlikely]]
      prepareOverflowHandle();
    *handles.top = object.get();
    return Handle<T>(handles.top++);
  }

  // Whether `count` more handles can be made. Without this test, running out of them ends the process.
  [[nodiscard]] bool findRoomForHandles(size_t count) {
    const size_t depth = handles.depthOf(handles.top) + count;
    return depth <= HandlesPart::kFirstSlots || commitOverflowHandles(depth - HandlesPart::kFirstSlots);
  }

  [[nodiscard]] bool hasStackRoom() const {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > stack.nativeLimit;
  }

  void becomeSafe() {
    port::checkMayReachSafepoint();
    publish(safepoint.state, ThreadState::Safe);
  }
  // The store to `state` must be ordered before the load of `poll`, but a hardware fence here would slow every return
  // from native code. The thread that stops the world issues a process-wide fence instead, so this side only has to
  // keep the C++ compiler from reordering the two.
  void becomeRunning() {
    publish(safepoint.state, ThreadState::Running);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    pollSafepoint();
  }
  void pollSafepoint() {
    port::checkMayReachSafepoint();
    if (acquire(safepoint.poll) != 0) [[unlikely]]
      yieldToRequests();
  }

 private:
  void yieldToRequests();
  void waitWhileBlocked();
  [[gnu::cold]] bool commitOverflowHandles(size_t count);
  [[gnu::cold]] void prepareOverflowHandle();
};

// Frees, when it ends, every handle that the thread has made since it began.
class HandleScope {
 public:
  explicit HandleScope(Thread& thread) : thread_(thread), savedTop_(thread.handles.top) {}
  ~HandleScope() { thread_.handles.top = savedTop_; }
  HandleScope(const HandleScope&) = delete;
  HandleScope& operator=(const HandleScope&) = delete;

  template <typename T>
  [[nodiscard]] Handle<T> hold(Ref<T> object) {
    return thread_.hold(object);
  }

 private:
  Thread& thread_;
  Object** savedTop_;
};

// Wrap blocking or native code in a SafeRegion, so that a collection need not wait for it. The thread must not touch
// the Java heap inside the region, and every Ref is stale after it.
class SafeRegion {
 public:
  explicit SafeRegion(Thread& thread) : thread_(thread) { thread.becomeSafe(); }
  ~SafeRegion() { thread_.becomeRunning(); }
  SafeRegion(const SafeRegion&) = delete;
  SafeRegion& operator=(const SafeRegion&) = delete;

 private:
  Thread& thread_;
};

// The reverse of a SafeRegion, for calls from native code into the VM. It does nothing if the thread is already
// Running.
class RunningRegion {
 public:
  explicit RunningRegion(Thread& thread) : thread_(thread), wasSafe_(thread.safepoint.state == ThreadState::Safe) {
    if (wasSafe_) thread.becomeRunning();
  }
  ~RunningRegion() {
    if (wasSafe_) thread_.becomeSafe();
  }
  RunningRegion(const RunningRegion&) = delete;
  RunningRegion& operator=(const RunningRegion&) = delete;

 private:
  Thread& thread_;
  bool wasSafe_;
};

inline bool holdsMonitor(const Thread& thread, Ref<Object> object) { return object->lockOwner == thread.lockId; }

}  // namespace vm
