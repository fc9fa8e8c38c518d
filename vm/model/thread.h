// A thread that is known to the VM.
#pragma once

#include <cstdint>

#include "gc/client.h"
#include "port/sync.h"
#include "vm/model/object.h"
#include "vm/model/result.h"
#include "vm/model/slot.h"
#include "vm/support/atomics.h"
#include "vm/support/low.h"

namespace vm {

struct Instruction;
struct Method;
struct Monitor;

// A record on the interpreter's stack. Records grow down from the end of one block of memory, slots up from its start.
struct Frame {
  const Instruction* ip;  // null while the slots hold only arguments: in natives, and before a method begins
  Slot* slots;
  Method* method;    // null in a boundary record, which stands where C++ or compiled code called in
  uintptr_t exitSp;  // in a boundary record: the compiled frames below it, if any
};

// A compiled frame must be able to deoptimise, or its handlers could not run. So the frames of its scopes never take
// more of the interpreter's stack than this, and compiled code is entered only while this much is free.
constexpr size_t kDeoptimizationReserve = size_t{32} << 10;

enum class ThreadState : uint32_t {
  Running,  // may touch the heap, and must poll
  Safe,     // in native code or blocked: the world can stop without it
};

// The values of java.lang.Thread.threadStatus.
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

struct JniThreadState;
class UnframedLocks;

struct Thread : gc::Mutator {
  // Bits of `poll`.
  static constexpr uint32_t kSafepointRequest = 1;
  static constexpr uint32_t kSuspendRequest = 2;
  static constexpr uint32_t kStopRequest = 4;

  // Native stack that compiled code and the interpreter leave below stackLimit, for the runtime and JNI libraries.
  static constexpr size_t kStackReserve = size_t{192} << 10;

  uint32_t poll = 0;    // not zero: call pollSafepoint
  uint16_t lockId = 0;  // what the header of an object that it has locked holds
  bool isDaemon = false;
  bool hasAccessFault = false;  // see runtime/truncated_files.h
  int32_t loopTicks = 0;        // the interpreter's back edges until it polls and counts
  ThreadState state = ThreadState::Safe;
  Object* pendingException = nullptr;
  Object* javaThread = nullptr;  // null in the VM's own threads
  uintptr_t exitSp = 0;          // where compiled code called out, if the newest Java frame is compiled; else 0
  uintptr_t stackLimit = 0;
  uintptr_t pollLimit = 0;  // stackLimit, or all ones while `poll` is set: one compare with sp tests both
  Frame* frame = nullptr;   // the newest record
  Frame* oldestFrame = nullptr;
  Object** handleTop = nullptr;
  Object** handleBase = nullptr;
  Object** handleLimit = nullptr;
  void* compilerState = nullptr;  // the compiler's
  JniThreadState* jni = nullptr;  // the JNI layer's
  const void* jniEnv = nullptr;   // a JNIEnv* is the address of this field

  Object* stopException = nullptr;  // of Thread.stop
  Monitor* blockedOn = nullptr;     // that it waits to enter
  Monitor* waitingOn = nullptr;     // in Object.wait
  Thread* nextInMonitor = nullptr;
  Thread* previousInMonitor = nullptr;
  bool isNotified = false;
  bool hasPermit = false;  // of LockSupport
  uint64_t blockedCount = 0;
  uint64_t waitedCount = 0;
  uint64_t nextSampledByte = 0;  // of all that it allocates; 0 while allocation is not sampled
  port::Parker parker;           // every blocking operation sleeps here, and so looks again when it wakes

  const char* internalName = nullptr;  // of the VM's own threads
  int32_t osId = 0;
  size_t interpreterStackBytes = 0;
  Thread* next = nullptr;
  Thread* previous = nullptr;
  UnframedLocks* unframedLocks = nullptr;  // made on first use

  static Thread* currentOrNull();
  static Thread& current() { return *currentOrNull(); }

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

  // A handle that lasts until the innermost HandleScope ends. Natives that the VM binds run in one.
  template <typename T>
  [[nodiscard]] Handle<T> hold(Ref<T> object) {
    if (handleTop == handleLimit) [[unlikely]]
      handlesExhausted();
    *handleTop = object.get();
    return Handle<T>(handleTop++);
  }

  [[nodiscard]] bool hasStackRoom() const {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > stackLimit;
  }

  void becomeSafe() { publish(state, ThreadState::Safe); }
  // No fence: whoever stops the world issues a process-wide one between setting `poll` and reading `state`.
  void becomeRunning() {
    publish(state, ThreadState::Running);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    pollSafepoint();
  }
  void pollSafepoint() {
    if (acquire(poll) != 0) [[unlikely]]
      yieldToRequests();
  }

 private:
  void yieldToRequests();
  [[noreturn]] static void handlesExhausted();
};

class HandleScope {
 public:
  explicit HandleScope(Thread& thread) : thread_(thread), savedTop_(thread.handleTop) {}
  ~HandleScope() { thread_.handleTop = savedTop_; }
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

// Around blocking or native code. The heap is out of bounds meanwhile.
class SafeRegion {
 public:
  explicit SafeRegion(Thread& thread) : thread_(thread) { thread.becomeSafe(); }
  ~SafeRegion() { thread_.becomeRunning(); }
  SafeRegion(const SafeRegion&) = delete;
  SafeRegion& operator=(const SafeRegion&) = delete;

 private:
  Thread& thread_;
};

// The reverse, for calls from native code. Does nothing if the thread is running already.
class RunningRegion {
 public:
  explicit RunningRegion(Thread& thread) : thread_(thread), wasSafe_(thread.state == ThreadState::Safe) {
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
