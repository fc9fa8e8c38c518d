// The predictions of a concurrent collector: whether stopping the world would take too long, how early a marking must
// start, and whether one that is under way has fallen behind.
//
// A marking is given a runway: the bytes that may enter tenure until it ends. It is behind when it has used more of the
// runway than its progress has earned.
#pragma once

#include <atomic>

#include "hooks/gc_events.h"

namespace gc {

// Any running thread may call a function, unless its comment says otherwise.
class Pacer {
 public:
  Pacer();

  // Objects have entered tenure.
  void noteEntry(hooks::ObjectVolume volume);
  [[nodiscard]] uint64_t enteredBytes() const { return enteredBytes_.load(std::memory_order_relaxed); }
  [[nodiscard]] uint64_t enteredSinceMarking() const { return enteredBytes() - enteredAtMarking_; }
  // With the world stopped.
  void noteScavenge(const hooks::ScavengeEnded& scavenge);
  // With the world stopped, after any marking.
  void noteLive(hooks::ObjectVolume live);

  // What a global collection would take with the world stopped, if all of tenure were alive.
  [[nodiscard]] int64_t stopNanos() const;
  // What is expected to enter tenure during a concurrent marking that starts now, with a margin.
  [[nodiscard]] size_t bytesDuringMarking() const;

  void beginMarking(size_t runwayBytes, size_t mostBytesToMark);
  void noteProgress(size_t markedBytes) { markedBytes_.store(markedBytes, std::memory_order_relaxed); }
  // With the world stopped, before noteLive, if the marking was completed.
  void learnFromMarking();
  // Whether the marking is behind, or would be if these bytes entered too.
  [[nodiscard]] bool isBehind(size_t moreBytes) const;

 private:
  struct Sample {
    int64_t nanos;
    uint64_t enteredBytes;
  };

  // Moves the window over which the rate of entry is measured.
  void advanceWindow();

  std::atomic<uint64_t> enteredBytes_ = 0;
  // These two count what was live after the last marking, and all that has entered since.
  std::atomic<uint64_t> objects_ = 0;
  std::atomic<uint64_t> bytes_ = 0;
  uint64_t youngObjects_ = 0;  // that the last scavenge found alive
  uint64_t enteredAtMarking_ = 0;
  Sample windowStart_;
  Sample nextWindowStart_;
  double slowdown_ = 3;  // the length of a concurrent marking, divided by stopNanos() at its start

  std::atomic<int64_t> startNanos_ = 0;
  std::atomic<int64_t> stopNanosAtStart_ = 0;
  std::atomic<uint64_t> enteredAtStart_ = 0;
  std::atomic<size_t> runwayBytes_ = 0;
  std::atomic<size_t> mostBytesToMark_ = 1;
  std::atomic<size_t> markedBytes_ = 0;
};

}  // namespace gc
