// The steps of one concurrent collection of an old generation, which its own thread runs from start to end:
//
//   clear the marks | kickoff | mark ... | increment | mark | increment, global cycle | sweep |
//                   [ find references | evacuate | evacuate ... | sweep ] | resize
//
// Another thread may abort it in any pause, so each step returns false if the collection is no longer wanted.
#pragma once

#include <atomic>
#include <functional>

#include "gc/phases/concurrent_marker.h"
#include "gc/phases/evacuator.h"
#include "gc/phases/scavenger.h"
#include "gc/policies/card_writers.h"
#include "gc/policies/old_generation.h"
#include "gc/policies/pacer.h"
#include "gc/policies/schedule.h"

namespace gc {

// What a concurrent collection needs from the generation above the one that it collects.
class YoungGeneration {
 public:
  // Any running thread may call these three.
  [[nodiscard]] virtual bool isOverHalfFull() const = 0;
  [[nodiscard]] virtual size_t expectedPromotion() const = 0;
  // The size that tenure may reach beside it.
  [[nodiscard]] virtual size_t tenureCeiling() const = 0;

  // The rest need the world to be stopped.
  // Promotes every live object, and returns how much that was.
  virtual hooks::ObjectVolume promoteAll() = 0;
  // The generation must not go on promoting into memory that it has taken from tenure.
  virtual void forgetTenureBuffers() = 0;
  // For an idle process.
  virtual void shrink() = 0;

 protected:
  ~YoungGeneration() = default;
};

class ConcurrentCycle {
 public:
  enum class Phase : uint8_t { Idle, Clearing, Marking, Sweeping, Evacuating };

  enum class Purpose : uint8_t {
    MakeRoom,
    ReturnMemory,  // as much as it can
    Other,         // to unload classes or clear references, which is no reason to enlarge tenure
  };
  struct Request {
    const char* reason;  // for the log
    Purpose purpose;
    bool isAwaited = false;  // the mutator that makes it waits until the marking has ended
  };

  // The parts that outlive a collection. `takeRequest` is called in the kickoff's pause.
  struct Context {
    Policy& policy;
    OldGeneration& old;
    YoungGeneration& young;
    Pacer& pacer;
    CardWriters& writers;
    BackgroundThread& thread;
    std::function<Request()> takeRequest;
  };

  explicit ConcurrentCycle(Context context);
  ~ConcurrentCycle();

  // On the background thread. False if the system has no memory for the marks.
  [[nodiscard]] bool run();
  // These three need the world to be stopped.
  void noteCleanedCards(std::span<const AddressRange> cards);
  void noteScavenge(const ScavengeResult& result);
  void abort(const char* reason);

  // Any running thread may call the rest.
  [[nodiscard]] Phase phase() const { return phase_.load(std::memory_order_relaxed); }
  void letWait(Mutator& mutator) { schedule_.letWait(mutator); }
  // Whether the last marking kept objects that only references hold, because it could not clear so many.
  [[nodiscard]] bool hasReferencesLeft() const { return referencesLeft_ != 0; }

 private:
  // What is made only when the first collection starts.
  struct Tools {
    explicit Tools(const Context& context);

    ObjectBitmap marks;
    WorkPool pool;
    ConcurrentMarker marker;
    Regions regions;
    Evacuator evacuator;
  };

  [[nodiscard]] bool makeTools();
  bool clearMarks();
  bool mark();
  void kickOff();
  void runIncrement(const std::function<int64_t()>& deadlineNanos);
  [[nodiscard]] bool mustFinish() const;
  void tryToFinish(unsigned tries);
  void completeMarking();
  bool sweep();
  bool chooseRegions();
  bool evacuate();
  bool evacuateSome(CardWriters::Throttle& throttle, unsigned failures);
  bool returnMemory();
  void resizeAndEnd();
  void end();
  [[nodiscard]] bool isForIdleness() const { return request_.purpose == Purpose::ReturnMemory; }
  [[nodiscard]] size_t liveBytesNow() const;

  Context context_;
  Policy& policy_;
  TenureSpace& tenure_;
  Schedule schedule_;
  std::unique_ptr<Tools> tools_;
  std::atomic<Phase> phase_ = Phase::Idle;
  uintptr_t staleMarksEnd_ = 0;  // no bit of tenure's marks is set above here
  size_t referenceLimit_ = 0;
  std::atomic<size_t> referencesLeft_ = 0;

  // The rest describe the collection that is under way.
  Request request_{};
  bool hasTooManyCards_ = false;  // at the last increment
  int64_t kickoffNanos_ = 0;
  int64_t processorNanosAtStart_ = 0;
  uint64_t markedInPauses_ = 0;
  hooks::ObjectVolume live_{};
  size_t extentAtLastEnd_ = 0;
  bool hasTenureGrown_ = false;  // from the end of the last collection to the end of this marking
  size_t keptBytes_ = 0;         // of tenure: no page below this has been given back
  hooks::MemoryReturned returned_{};
};

}  // namespace gc
