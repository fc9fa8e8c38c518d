// The base of every collector. It refills mutators' allocation buffers, stops the world, applies -Xgc:stress, runs the
// heap checker, fires events and decides when memory has run out. A policy adds spaces, and says how to take memory
// from them and how to collect them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "gc/barrier.h"
#include "gc/heap.h"
#include "gc/phases/heap_checker.h"
#include "gc/phases/tracer.h"
#include "gc/phases/work_pool.h"
#include "gc/pins.h"
#include "gc/spaces/space.h"
#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "port/time.h"

namespace gc {

// Memory for one object of `bytes`, or for a buffer that starts with it.
struct Request {
  size_t bytes;
  size_t preferredBytes;  // more than `bytes` only for a buffer
  bool isTenured;

  [[nodiscard]] bool isForBuffer() const { return preferredBytes > bytes; }
};

class Policy : public Heap {
 public:
  // The settings have their defaults filled in, and the card table is mapped.
  Policy(Settings settings, Client& client, const Barriers& barriers);
  ~Policy() override;

  void attach(Mutator& mutator) final;
  void detach(Mutator& mutator) final;
  Object* allocate(Mutator& mutator, size_t bytes) final;
  Object* allocateTenured(Mutator& mutator, size_t bytes) final;
  Object* allocateBeyondLimit(Mutator& mutator, size_t bytes) final;
  void treatAsNew(Object& object) override;
  void collect(Mutator& mutator, CollectionReason reason) final;
  void forEachObject(ObjectVisitor& visitor) final;
  size_t verify() final;
  [[nodiscard]] Statistics statistics() const final;
  [[nodiscard]] const Settings& settings() const final { return settings_; }
  // For -XX:+AlwaysPreTouch.
  void touchPagesIfAsked();
  [[nodiscard]] bool keepsPages() const;
  // Any thread may call it at any time.
  [[nodiscard]] virtual hooks::HeapOccupancy occupancy() const = 0;

  // The rest of the public functions are for a policy and for the parts that it is made of.
  [[nodiscard]] const std::vector<Space*>& spaces() const { return spaces_; }
  [[nodiscard]] Client& client() const { return client_; }
  [[nodiscard]] ObjectBitmap& bitmap() { return bitmap_; }
  [[nodiscard]] WorkPool& pool() { return pool_; }
  // The arrays that must not move in this pause, once it has begun a Cycle.
  [[nodiscard]] const Pins& pins() const { return pins_; }
  // Soft references are kept for a second for each megabyte that the last global collection left free.
  [[nodiscard]] TraceScope globalScope(CollectionReason reason) const;

  // A scope around one collection, which fires its events, counts it and runs the heap checker. collectGlobally is
  // called inside a Cycle; collectNursery must make its own.
  class Cycle {
   public:
    // In mid-marking the check before the cycle is left out, because its visit to the roots would disturb the
    // client's marks.
    enum class Start : uint8_t { Fresh, InMidMarking };

    Cycle(Policy& policy, hooks::CycleKind kind, Start start = Start::Fresh);
    ~Cycle();
    Cycle(const Cycle&) = delete;
    Cycle& operator=(const Cycle&) = delete;

   private:
    Policy& policy_;
    hooks::CycleKind kind_;
    bool checksHeap_;
    bool skipsOldObjects_;
    int64_t startNanos_ = 0;
    port::CpuTimes startCpu_{};
  };

  // While a Turn exists, no other thread can collect.
  class Turn {
   public:
    Turn(Client& client, Mutator& requester) : client_(client), requester_(requester) { client.takeTurn(requester); }
    ~Turn() { client_.endTurn(requester_); }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    [[nodiscard]] Mutator& requester() const { return requester_; }

   private:
    Client& client_;
    Mutator& requester_;
  };

  struct PauseTimes {
    int64_t endNanos;
    int64_t nanos;
  };
  [[nodiscard]] PauseTimes lastPause() const { return lastPause_; }
  // Stops the world for one step of a longer piece of work.
  void runInPause(const Turn& turn, hooks::PauseCause cause, const char* reason, const std::function<void()>& work);
  // Comes before each pause that is to scavenge. A policy may do some of that work now, with pauses of its own.
  virtual void prepareScavenge(const Turn& /*turn*/) {}
  // For the thread that has the turn. No mutator attaches or detaches meanwhile.
  void withMutators(const std::function<void(std::span<Mutator* const>)>& visit);
  // These three need the world to be stopped.
  void collectNurseryOrAll();
  void checkHeapIfAsked(const char* occasion);
  void checkMarksIfAsked(const ObjectBitmap& marks);

 protected:
  // Takes memory without collecting; the block is empty if there is none. Several mutators may call this at once.
  virtual Block take(const Request& request) = 0;
  // With the world stopped: collects the whole heap, and leaves room for the request if it can.
  virtual void collectGlobally(CollectionReason reason, const Request& request) = 0;

  // As `take`, for one object, and whatever the capacity of the space.
  virtual Block takeBeyondLimit(size_t bytes) { return take({bytes, bytes, true}); }
  // For a policy with a nursery. True if the scavenge was enough; otherwise a global collection follows.
  virtual bool collectNursery() { return false; }
  [[nodiscard]] virtual bool belongsInNursery(const Request& /*request*/) const { return false; }
  // The heap checker demands a dirty card for each slot by which an object that is not young refers to one that is.
  [[nodiscard]] virtual bool isYoung(const Object* /*object*/) const { return false; }
  // If false, collectGlobally and collectNursery are never called.
  [[nodiscard]] virtual bool canCollect() const { return true; }

  // These six are for a policy that works beside the program. The first two may wait, as at a safepoint.
  virtual void beforeTaking(Mutator& /*mutator*/, const Request& /*request*/) {}
  virtual void beforePause(Mutator& /*mutator*/, const Request& /*request*/) {}
  virtual void afterPause() {}
  virtual void afterDetaching(Mutator& /*mutator*/) {}
  // With the world stopped, and outside a Cycle. `why` is for the log.
  virtual void beforeFullStop(const char* /*why*/) {}
  // Starts a global collection. An Explicit one returns when it has found what is live. False if the world must stop.
  virtual bool collectConcurrently(Mutator& /*mutator*/, CollectionReason /*reason*/) { return false; }

  // The heap checker, heap walks and the inspector cover the spaces given here. A snapshot's objects are restored into
  // the first, if it starts where the heap does.
  void addSpace(Space& space) { spaces_.push_back(&space); }

 private:
  class Pause;

  Object* allocateUnbuffered(Mutator& mutator, const Request& request);
  void zeroObject(AddressRange range) const;
  Object* handOut(Mutator& mutator, const Block& block, size_t bytes);
  Block takeOrCollect(Mutator& mutator, const Request& request);
  Block pauseAndTake(Mutator& mutator, const Request& request);
  void pauseAndCollect(Mutator& mutator, CollectionReason reason);
  Block collectAndTake(const Request& request);
  void runGlobalCycle(CollectionReason reason, const Request& request);
  [[nodiscard]] bool isExhausted() const;
  void applyStress(Mutator& mutator);
  bool reserveBuffer(Mutator& mutator, size_t bytes);
  void retireBuffer(Mutator& mutator);
  void makeBuffersWalkable();
  void fireCycleStarted(hooks::CycleKind kind) VM_REQUIRES(mutatorsLock_);
  size_t runHeapChecker(const char* occasion, bool skipsOldObjects);

  Settings settings_;
  Client& client_;
  ObjectBitmap bitmap_;
  Workers workers_;
  WorkPool pool_;
  HeapChecker checker_;
  std::vector<Space*> spaces_;
  Pins pins_;

  port::Mutex mutatorsLock_{port::LockRank::GcMutators};  // held throughout a pause
  bool isInPause_ = false;
  std::vector<Mutator*> mutators_ VM_GUARDED_BY(mutatorsLock_);
  uint64_t allocatedByDetached_ VM_GUARDED_BY(mutatorsLock_) = 0;  // these three since the last cycle
  std::atomic<uint64_t> allocatedOutsideBuffers_ = 0;
  std::atomic<uint64_t> discarded_ = 0;
  std::atomic<uint64_t> stressAllocations_ = 0;

  CollectionTotals scavenges_{};
  CollectionTotals globals_{};
  CollectionTotals concurrentPauses_{};
  PauseTimes lastPause_{};
  int64_t lastGlobalEndNanos_;
  CollectionReason lastGlobalReason_ = CollectionReason::Ordinary;
  size_t usedAfterLastGlobal_ = 0;
  unsigned futileGlobals_ = 0;  // consecutive global collections that took long and freed little
};

// Sets the capacity of a Space or a Nursery, and fires HeapResized if that changed it.
template <typename Resizable>
void resize(Resizable& space, size_t bytes, bool isNursery, const char* reason) {
  const int64_t start = port::monotonicNanos();
  const size_t oldBytes = space.capacity();
  space.setCapacity(bytes);
  if (space.capacity() == oldBytes) return;
  hooks::Hooks::fire(hooks::HeapResized{isNursery, oldBytes, space.capacity(), port::monotonicNanos() - start, reason});
}

}  // namespace gc
