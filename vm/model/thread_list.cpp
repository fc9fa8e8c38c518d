// Thread structs are reused but never freed. A stale pointer to a Thread can therefore cause at worst a spurious
// wake-up, and stopTheWorld can read every Thread without holding the list's lock.
#include "vm/model/thread_list.h"

#include <memory>
#include <new>
#include <vector>

#include "gc/heap.h"
#include "port/backoff.h"
#include "port/inspectable.h"
#include "port/limits.h"
#include "port/reservation.h"
#include "port/signals.h"
#include "port/thread.h"
#include "port/time.h"
#include "port/virtual_memory.h"
#include "vm/model/vm.h"
#include "vm/support/arena.h"

namespace vm {
namespace {

constexpr size_t kMostOverflowHandles = size_t{1} << 26;
// Programs choose stack sizes that suit HotSpot's compiled frames. Our frames are larger, so each size is multiplied.
constexpr size_t kStackScale = 2;
// Padding after each Thread, which prevents false sharing between two threads.
constexpr size_t kCacheLineBytes = 64;
constexpr size_t kSmallestStack = size_t{64} << 10;
constexpr uint32_t kBlockingRequests = Thread::kSafepointRequest | Thread::kSuspendRequest;

constinit port::Mutex listLock{port::LockRank::ThreadList};
constinit Arena threadArena;
constinit Thread* liveThreads VM_GUARDED_BY(listLock) = nullptr;
VM_INSPECTABLE(liveThreads);
constinit Thread* spareThreads VM_GUARDED_BY(listLock) = nullptr;
// These two only grow, under listLock, and are read without it.
constinit Low<Thread> threadsByLockId[kMaxThreads + 1];
constinit uint16_t highestLockId = 0;

// The thread whose turn it is to stop the world holds this.
constinit port::Mutex worldLock{port::LockRank::World};
constinit port::Mutex requestLock{port::LockRank::ThreadRequests};
constinit port::Condition requestWithdrawn;
constinit bool isWorldStopping VM_GUARDED_BY(requestLock) = false;

// By lock id, so that a stop finds the awake threads without touching the others. It changes under requestLock.
enum class Activity : uint8_t { Spare, Awake, Dormant };
constinit Activity activities[kUnmountedLockId + 1];

constinit thread_local bool stopsPolitely = false;
constinit std::atomic<uint32_t> threadsHeldUp = 0;  // by a stop of the world, or by the wait for a turn
constinit int64_t turnStartNanos VM_GUARDED_BY(worldLock) = 0;
constinit int64_t nextPoliteTurnNanos VM_GUARDED_BY(worldLock) = 0;

void waitForPoliteTurn() VM_ACQUIRES(worldLock) {
  worldLock.lock();
  while ((turnStartNanos = port::monotonicNanos()) < nextPoliteTurnNanos) {
    const int64_t delay = nextPoliteTurnNanos - turnStartNanos;
    const port::UnlockGuard unlocked(worldLock);
    port::sleepNanos(delay);
  }
}

void waitForTurn() VM_ACQUIRES(worldLock) {
  ++threadsHeldUp;
  worldLock.lock();
  --threadsHeldUp;
}

size_t scaledStackBytes(size_t javaStackBytes) {
  return port::alignUp(std::max(javaStackBytes, kSmallestStack) * kStackScale, port::kPageSize);
}

// One mapping holds a thread's interpreter stack, followed by the first area of its handles.
size_t blockBytesOf(size_t interpreterStackBytes) {
  return interpreterStackBytes + HandlesPart::kFirstSlots * sizeof(Object*);
}

// The inspector writes this from another process: see ddr/inspect/held_thread.h.
constinit Thread* threadHeldByInspector = nullptr;
VM_INSPECTABLE(threadHeldByInspector);

void setPoll(Thread& thread, uint32_t bits) VM_REQUIRES(requestLock) {
  publish(thread.safepoint.poll, bits);
  publish(thread.safepoint.pollLimit, bits == 0 ? thread.stack.nativeLimit : ~uintptr_t{0});
}

// From now on the thread's request for a safepoint comes and goes with each stop.
void makeAwake(Thread& thread) VM_REQUIRES(requestLock) {
  publish(activities[thread.lockId], Activity::Awake);
  const uint32_t others = thread.safepoint.poll & ~Thread::kSafepointRequest;
  setPoll(thread, isWorldStopping ? others | Thread::kSafepointRequest : others);
}

// It needs no lock, but then a thread may end meanwhile.
void visitAwakeThreads(FunctionRef<void(Thread&)> visit) {
  for (size_t lockId = 1, last = acquire(highestLockId); lockId <= last; ++lockId) {
    if (acquire(activities[lockId]) == Activity::Awake) visit(*threadsByLockId[lockId]);
  }
}

// The inspector cannot wake the thread, and may be killed, so the thread looks now and then, and not for ever.
void waitForInspector(Thread& thread) {
  constexpr int64_t kLongestWait = 5 * port::kNanosPerSecond;
  thread.becomeSafe();
  const int64_t end = port::monotonicNanos() + kLongestWait;
  while (acquire(threadHeldByInspector) == &thread && port::monotonicNanos() < end)
    port::sleepNanos(port::kNanosPerMilli);
  const port::LockGuard guard(requestLock);
  setPoll(thread, thread.safepoint.poll & ~Thread::kInspectionRequest);
  publish(thread.safepoint.state, ThreadState::Running);
}

// Reuses the struct and lock id of a thread that has ended, or else makes new ones. Returns null if no id is left.
Thread* takeSpareThread() VM_REQUIRES(listLock) {
  Thread* thread = spareThreads;
  if (thread == nullptr && highestLockId == kMaxThreads) return nullptr;
  uint16_t lockId = thread == nullptr ? highestLockId + 1 : thread->lockId;
  if (thread != nullptr) spareThreads = thread->next;
  thread = new (thread != nullptr ? thread : threadArena.allocate(sizeof(Thread) + kCacheLineBytes)) Thread;
  thread->lockId = lockId;
  threadsByLockId[lockId] = thread;
  publish(highestLockId, std::max(highestLockId, lockId));
  return thread;
}

void setSafepointRequests(const Thread& stopper, bool isSet) {
  port::LockGuard requests(requestLock);
  isWorldStopping = isSet;
  visitAwakeThreads([&](Thread& thread) {
    requestLock.assertHeld();
    if (&thread != &stopper) makeAwake(thread);
  });
  if (!isSet) requestWithdrawn.notifyAll();
}

}  // namespace

Thread* Thread::currentOrNull() { return static_cast<Thread*>(gc::currentMutator); }

bool Thread::commitOverflowHandles(size_t count) {
  constexpr size_t kStepBytes = size_t{256} << 10;
  const port::MemoryScope memory(port::MemoryCategory::Threads);
  if (handles.overflowPages == nullptr) handles.overflowPages = new port::Reservation(kStepBytes);
  port::Reservation& pages = *handles.overflowPages;
  if (handles.overflow == nullptr) {
    const size_t bytes = port::affordableAddresses(kMostOverflowHandles * sizeof(Object*));
    if (!pages.reserve(bytes, port::Access::None, port::MemoryCategory::Threads)) return false;
    handles.overflow = static_cast<Object**>(pages.start());
  }
  // The extra slot keeps `top` inside the area, where it cannot be taken for the base of the first.
  return pages.commit((count + 1) * sizeof(Object*));
}

void Thread::prepareOverflowHandle() {
  const size_t depth = handles.depthOf(handles.top);
  if (!findRoomForHandles(1)) port::exhausted("a thread has no room for more than {} local references", depth);
  handles.top = handles.overflow + (depth - HandlesPart::kFirstSlots);
}

void Thread::yieldToRequests() {
  if ((acquire(safepoint.poll) & kInspectionRequest) != 0) waitForInspector(*this);
  waitWhileBlocked();
  if ((acquire(safepoint.poll) & kThrottleRequest) != 0 && !theVm.heap->throttle(*this))
    withdrawRequest(*this, kThrottleRequest);
}

void Thread::waitWhileBlocked() {
  const uint32_t blocking = defersSuspension() ? kSafepointRequest : kBlockingRequests;
  if ((acquire(safepoint.poll) & blocking) == 0) return;
  becomeSafe();
  port::LockGuard guard(requestLock);
  const uint32_t isHeldUp = (safepoint.poll & kSuspendRequest) == 0 ? 1 : 0;
  threadsHeldUp += isHeldUp;
  while (true) {
    if (isDormant(*this)) makeAwake(*this);
    if ((safepoint.poll & blocking) == 0) break;
    requestWithdrawn.wait(requestLock);
  }
  threadsHeldUp -= isHeldUp;
  publish(safepoint.state, ThreadState::Running);
}

size_t nativeStackBytesFor(size_t javaStackBytes) { return scaledStackBytes(javaStackBytes) + Thread::kStackReserve; }

Thread* newThread(size_t javaStackBytes) {
  size_t stackBytes = scaledStackBytes(javaStackBytes) + kDeoptimizationReserve;
  const port::RoomForStack room(blockBytesOf(stackBytes));
  if (!room) return nullptr;
  auto* block = static_cast<char*>(
      port::reserve(blockBytesOf(stackBytes), port::Access::ReadWrite, port::MemoryCategory::Threads));
  if (block == nullptr) return nullptr;
  port::avoidHugePages(block, blockBytesOf(stackBytes));
  Thread* thread = nullptr;
  bool isNewPeak = false;
  {
    port::LockGuard guard(listLock);
    isNewPeak = spareThreads == nullptr;
    thread = takeSpareThread();
    if (thread == nullptr) {
      port::release(block, blockBytesOf(stackBytes));
      return nullptr;
    }
    thread->stack.interpreterBytes = stackBytes;
    thread->handles.top = thread->handles.base = reinterpret_cast<Object**>(block + stackBytes);
    thread->stack.frame = thread->stack.oldestFrame = reinterpret_cast<Frame*>(block + stackBytes) - 1;
    thread->stack.frame->slots = reinterpret_cast<Slot*>(block);
    thread->next = std::exchange(liveThreads, thread);
    if (thread->next != nullptr) thread->next->previous = thread;
    const port::LockGuard requests(requestLock);
    makeAwake(*thread);
  }
  if (isNewPeak) port::prepareForThreadCount(thread->lockId);
  theVm.heap->attach(*thread);
  return thread;
}

void adoptThread(Thread& thread) {
  gc::currentMutator = &thread;
  thread.identity.osId = port::currentThreadId();
  port::ensureSignalStack();
  port::unblockThreadSignals();
  // A thread that a library made may have a stack smaller than the reserve.
  const port::AddressRange stack = thread.identity.nativeStack = port::currentStackBounds();
  thread.stack.nativeLimit = stack.start + std::min(Thread::kStackReserve, stack.size() * 3 / 4);
  // Requesting nothing recomputes pollLimit from the new stack limit.
  request(thread, 0);
  thread.becomeRunning();
}

void freeThread(Thread& thread) {
  theVm.heap->detach(thread);
  if (gc::currentMutator == &thread) {
    gc::currentMutator = nullptr;
    port::reblockThreadSignals();
  }
  void* block = thread.stack.oldestFrame->slots;
  size_t blockBytes = blockBytesOf(thread.stack.interpreterBytes);
  const std::unique_ptr<port::Reservation> overflowPages(thread.handles.overflowPages);
  {
    port::LockGuard guard(listLock);
    (thread.previous == nullptr ? liveThreads : thread.previous->next) = thread.next;
    if (thread.next != nullptr) thread.next->previous = thread.previous;
    thread.setJavaThread(nullptr);
    thread.next = std::exchange(spareThreads, &thread);
    const port::LockGuard requests(requestLock);
    publish(activities[thread.lockId], Activity::Spare);
    // A thread that is stopping the world may be waiting for this store. It is not a safepoint: this thread never runs
    // Java code again, and the struct cannot be reused until the list is unlocked.
    publish(thread.safepoint.state, ThreadState::Safe);
  }
  port::release(block, blockBytes);
  if (overflowPages != nullptr) overflowPages->release();
}

void forEachThread(FunctionRef<void(Thread&)> visit) {
  port::LockGuard guard(listLock);
  for (Thread* thread = liveThreads; thread != nullptr; thread = thread->next) visit(*thread);
}

void forEachAwakeThread(FunctionRef<void(Thread&)> visit) {
  port::LockGuard guard(listLock);
  visitAwakeThreads(visit);
}

void withThreads(ThreadSet set, FunctionRef<void(std::span<Thread* const>)> visit) {
  port::LockGuard guard(listLock);
  std::vector<Thread*> threads;
  for (size_t lockId = 1; lockId <= highestLockId; ++lockId) {
    const Activity activity = acquire(activities[lockId]);
    if (activity == Activity::Awake || (activity == Activity::Dormant && set == ThreadSet::All))
      threads.push_back(threadsByLockId[lockId].get());
  }
  visit(threads);
}

bool withThreadIn(Thread* const& home, FunctionRef<void(Thread&)> visit) {
  port::LockGuard guard(listLock);
  Thread* thread = acquire(home);
  if (thread != nullptr) visit(*thread);
  return thread != nullptr;
}

Thread* threadWithLockId(uint16_t lockId) { return lockId <= kMaxThreads ? threadsByLockId[lockId].get() : nullptr; }

void takeTurnToStopWorld(Thread& thread) VM_ACQUIRES(worldLock) {
  ThreadState before = thread.safepoint.state;
  // Wait in the Safe state, because the thread that has the turn may be stopping the world. No poll is needed
  // afterwards: while this thread has the turn, no other can stop the world.
  // Without that poll it would miss a request to suspend, so it must not be taken for suspended while it waits.
  ++thread.tools.suspensionDeferrals;
  thread.becomeSafe();
  if (stopsPolitely) {
    waitForPoliteTurn();
  } else {
    waitForTurn();
  }
  wakeIfDormant(thread);
  publish(thread.safepoint.state, before);
  --thread.tools.suspensionDeferrals;
}

void endTurnToStopWorld() VM_RELEASES(worldLock) { worldLock.unlock(); }

gc::StopReport stopTheWorld(Thread& thread) {
  setSafepointRequests(thread, true);
  port::processWideBarrier();
  gc::StopReport report{0, &thread};
  visitAwakeThreads([&](const Thread& other) {
    if (&other == &thread || acquire(other.safepoint.state) == ThreadState::Safe) return;
    for (port::Backoff backoff; acquire(other.safepoint.state) != ThreadState::Safe;) backoff.pause(true);
    report = {report.threadsStopped + 1, &other};
  });
  ++worldStops;
  return report;
}

void resumeTheWorld(Thread& thread) VM_REQUIRES(worldLock) {
  if (stopsPolitely && threadsHeldUp > 0) {
    const int64_t now = port::monotonicNanos();
    nextPoliteTurnNanos = now + (now - turnStartNanos);
  }
  setSafepointRequests(thread, false);
}

PoliteStops::PoliteStops() { stopsPolitely = true; }

PoliteStops::~PoliteStops() { stopsPolitely = false; }

void makeDormant(Thread& thread) {
  const port::LockGuard guard(requestLock);
  if (thread.safepoint.poll == Thread::kSafepointRequest) publish(activities[thread.lockId], Activity::Dormant);
}

bool isDormant(const Thread& thread) { return acquire(activities[thread.lockId]) == Activity::Dormant; }

void wakeIfDormant(const Thread& thread) {
  if (isDormant(thread)) request(*threadsByLockId[thread.lockId], 0);
}

void request(Thread& target, uint32_t bits) {
  port::LockGuard guard(requestLock);
  if (isDormant(target)) makeAwake(target);
  setPoll(target, target.safepoint.poll | bits);
}

void setStackLimit(Thread& thread, uintptr_t limit) {
  port::LockGuard guard(requestLock);
  thread.stack.nativeLimit = limit;
  setPoll(thread, thread.safepoint.poll);
}

void withdrawRequest(Thread& target, uint32_t bits) {
  port::LockGuard guard(requestLock);
  setPoll(target, target.safepoint.poll & ~bits);
  requestWithdrawn.notifyAll();
}

}  // namespace vm
