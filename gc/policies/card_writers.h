// Counts the cards that the program dirties, and slows the threads that dirty them faster than the collector can scan.
//
// One store dirties a card, and scanning it reads 128 slots. So a thread that keeps rewriting a huge array outruns any
// collector that works beside it, and leaves every pause too much to do. A throttled thread pays for each card that it
// dirties, by waiting at its next poll. The price doubles until the collector catches up. Other threads are not held.
#pragma once

#include <atomic>
#include <functional>
#include <unordered_map>

#include "gc/policies/policy.h"

namespace gc {

class CardWriters {
 public:
  explicit CardWriters(Policy& policy) : policy_(policy) {}

  // For the thread that has the turn: the cards that have become dirty since restartCount.
  [[nodiscard]] size_t cardsDirtied() const;
  // With the world stopped, when the cards have been cleaned.
  void restartCount();
  void noteDetached(Mutator& mutator) { takeCountOf(mutator); }

  // For Heap::throttle. `nap` waits briefly.
  bool makePay(Mutator& mutator, const std::function<void()>& nap);

  // For work that is trying to catch up with the cards. Threads go free when no tightened Throttle is left.
  class Throttle {
   public:
    explicit Throttle(CardWriters& writers) : writers_(writers) {}
    ~Throttle() { writers_.throttles_ -= isTight_ ? 1 : 0; }
    Throttle(const Throttle&) = delete;
    Throttle& operator=(const Throttle&) = delete;

    // With the world stopped, when there are too many cards, and before they are cleaned.
    void tighten();

   private:
    CardWriters& writers_;
    bool isTight_ = false;
  };

 private:
  uint32_t takeCountOf(Mutator& mutator);
  void throttleFastestWriters();

  Policy& policy_;
  std::atomic<size_t> cardsTaken_ = 0;  // out of the mutators' own counts
  int64_t countStartNanos_ = port::monotonicNanos();
  std::atomic<unsigned> throttles_ = 0;
  int64_t nanosPerCard_ = 0;
  // What each thread had dirtied when it was throttled. One long copy meets no poll until the next pause has reset its
  // count. Entries come and go only in pauses.
  std::unordered_map<const Mutator*, uint32_t> cardsOwed_;
};

}  // namespace gc
