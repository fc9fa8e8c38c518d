// The parts of a Thread, one for each subsystem. The comment on a part names the code that owns it, and a part points
// to anything larger through a type that only its owner defines.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "port/address_map.h"
#include "port/sync.h"
#include "vm/model/slot.h"

struct JNINativeInterface_;

namespace port {
class Reservation;
}

namespace jit {
class AbandonedFrame;
}

namespace vm {

struct ContinuationEntry;
struct DebuggedThread;
struct Instruction;
struct JniThreadState;
struct Method;
struct Monitor;
struct Thread;
class UnframedLocks;

enum class ThreadState : uint32_t {
  Running,  // may touch the heap, and must poll
  Safe,     // in native code or blocked: the world can stop without it
};

// The state through which other threads stop this thread (model/thread_list.h).
struct SafepointPart {
  uint32_t poll = 0;  // pending request bits; if any is set, call Thread::pollSafepoint
  ThreadState state = ThreadState::Safe;
  // Equals StackPart::nativeLimit, or all ones while `poll` is set. Compiled code can then test for both stack overflow
  // and a safepoint request with one comparison of the stack pointer.
  uintptr_t pollLimit = 0;
};

// A record on the interpreter's stack. Records grow down from the end of one block of memory, slots up from its start.
struct Frame {
  const Instruction* ip;  // null while the slots hold only arguments: in natives, and before a method begins
  Slot* slots;
  Method* method;    // null in a boundary record, which marks a call from C++ or compiled code
  uintptr_t exitSp;  // in a boundary record: StackPart::exitSp at the time of that call
};

// Deoptimisation must never overflow the interpreter's stack, or a compiled frame's exception handlers could not run.
// So the compiler ensures that the interpreter frames for one compiled frame take no more than this, and compiled code
// is entered only while this much is free.
constexpr size_t kDeoptimizationReserve = size_t{32} << 10;

// Where the Java frames are. The interpreter and compiled code push them, and stack/ reads them.
struct StackPart {
  Frame* frame = nullptr;        // the newest record
  uintptr_t exitSp = 0;          // where compiled code called out, if the newest Java frame is compiled; else 0
  uintptr_t nativeLimit = 0;     // Java code throws StackOverflowError when the stack pointer is below this
  Frame* oldestFrame = nullptr;  // a boundary record that is never popped
  size_t interpreterBytes = 0;   // of the block that holds the records and the slots
};

// The slots of the thread's Handles and JNI local references (Thread::hold and HandleScope), which form a stack. Few
// threads need more than the first area. A thread that does goes on in an overflow area, which it reserves then.
struct HandlesPart {
  static constexpr size_t kFirstSlots = 16384;

  Object** top = nullptr;       // the first free slot, in either area
  Object** base = nullptr;      // of the first area
  Object** overflow = nullptr;  // the base of the second
  port::Reservation* overflowPages = nullptr;

  // This is less than kFirstSlots only for a slot of the first area.
  [[nodiscard]] size_t distanceFromBase(Object* const* slot) const {
    return (reinterpret_cast<uintptr_t>(slot) - reinterpret_cast<uintptr_t>(base)) / sizeof(Object*);
  }
  // The number of slots before `slot`, which is in use or has been `top`.
  [[nodiscard]] size_t depthOf(Object* const* slot) const {
    return distanceFromBase(slot) <= kFirstSlots ? distanceFromBase(slot) : kFirstSlots + (slot - overflow);
  }
  [[nodiscard]] std::array<std::span<Object*>, 2> inUse() const {
    if (distanceFromBase(top) <= kFirstSlots) return {{{base, top}, {}}};
    return {{{base, kFirstSlots}, {overflow, top}}};
  }
};

// Owned by interpreter/.
struct InterpreterPart {
  int32_t loopTicks = 0;  // back edges until the interpreter polls and counts
};

// Owned by jit/runtime/deoptimizer.cpp.
struct CompilerPart {
  jit::AbandonedFrame* newestAbandoned = nullptr;  // heads a list of the frames whose methods now run elsewhere
  // The thread is compiling, as it does under -Xjit:sync. Thread.suspend takes effect only afterwards, because every
  // other compilation would have to wait for the suspended one.
  bool defersSuspension = false;
};

// Owned by continuations/.
struct ContinuationPart {
  ContinuationEntry* innermost = nullptr;  // heads a list of the continuations that are running on this thread
  // While a virtual thread is mounted, the record of the call that entered it. The newer frames are its own, and the
  // older are the carrier's.
  const Frame* virtualBase = nullptr;
  Object* scopedValueCache = nullptr;  // the JDK keeps it here, and moves it along with a continuation
};

// Owned by jni/environment.cpp.
struct JniPart {
  const JNINativeInterface_* functions = nullptr;  // a JNIEnv* is the address of this field
  JniThreadState* state = nullptr;                 // made on first use
  // Where the local references of the newest native call start. Few calls need more than this, so a call gets its entry
  // in JniThreadState::frames only on demand, and this is then null.
  Object** callBase = nullptr;
};

// A platform or virtual thread's place in the queues of a Monitor. The lock of the monitor's table guards it.
struct MonitorWaiter {
  Monitor* blockedOn = nullptr;  // the monitor that the thread is waiting to enter
  Monitor* waitingOn = nullptr;  // in Object.wait
  MonitorWaiter* nextInMonitor = nullptr;
  MonitorWaiter* previousInMonitor = nullptr;
  bool isNotified = false;  // it has been taken off the entry queue, to try for the lock
  bool isVirtual = false;   // it is a VirtualWaiter, and not the LockingPart of a Thread
};

// Owned by threads/monitors.cpp.
struct LockingPart : MonitorWaiter {
  UnframedLocks* unframedLocks = nullptr;  // made on first use
  // While agents hear that the thread has entered a monitor, the handle of its object. No frame lists that monitor yet.
  Object* const* justEntered = nullptr;
  int64_t notifierId = 0;     // of the Java thread that last ended an Object.wait of this thread
  uint64_t blockedCount = 0;  // for java.lang.management
};

// Sleeping, parking and being woken (threads/thread_object.cpp and the natives of java.lang.Thread).
struct BlockingPart {
  port::Parker parker;              // shared by all blocking operations, so each rechecks its condition
  bool hasPermit = false;           // of LockSupport
  Object* stopException = nullptr;  // of Thread.stop
  uint64_t waitedCount = 0;         // for java.lang.management
};

// Owned by runtime/allocation_sampler.cpp.
struct SamplingPart {
  uint64_t nextSampledByte = 0;  // counted over all that the thread allocates; 0 while sampling is off
};

// Owned by stack/thread_roots.cpp. Times are the numbers of scavenges.
struct DormancyPart {
  uint64_t summarizedAt = 0;  // 0 once a scavenge has found the thread awake again
  uint64_t nextSummaryAt = 0;
  uint8_t backoff = 0;
};

// Owned by jvmti/.
struct ToolPart {
  // While this is not zero, a request to suspend the thread does not block it, and whoever made the request waits.
  uint32_t suspensionDeferrals = 0;
  bool isSwitchingThreads = false;  // it is mounting or unmounting a virtual thread, which agents must not see
  bool isAgentThread = false;       // RunAgentThread has started it, or it sends deferred events to agents
  bool ignoresSuspension = false;   // see threads/suspension_scope.h
};

// Owned by probes/debugged_thread.cpp.
struct DebuggingPart {
  uint32_t interests = 1;           // bits from probes/interests.h: what a debugger wants to hear from this thread
  bool hasUnreportedThrow = false;  // no debugger has heard of the pending exception yet
  bool hidesSteps = false;          // the thread is running Java code in order to link an instruction
  const Instruction* lastStep = nullptr;  // a step to the same probe again is to no new location
  int64_t threadId = 0;                   // of the Java thread, platform or virtual, whose frames are running
  DebuggedThread* state = nullptr;        // null if a debugger has asked nothing of that thread
};

// What reports say about the thread. It is set as the thread starts.
struct IdentityPart {
  const char* internalName = nullptr;  // of the VM's own threads
  port::AddressRange nativeStack{};  // for a sampler, which may start at any time and cannot ask in its signal handler
  int32_t osId = 0;
  bool isDaemon = false;
};

}  // namespace vm
