#include "gc/policies/card_writers.h"

#include <algorithm>

namespace gc {
namespace {

// The first price is a few times what marking takes to scan a card.
constexpr int64_t kFirstNanosPerCard = 500;
constexpr int64_t kMostNanosPerCard = port::kNanosPerMilli;
constexpr int64_t kLeastWaitNanos = port::kNanosPerMilli / 2;
// A thread is left alone if the fastest writer has dirtied this many times as much.
constexpr uint32_t kFastestPerThrottled = 8;

uint32_t countOf(const Mutator& mutator) { return __atomic_load_n(&mutator.cardsDirtied, __ATOMIC_RELAXED); }

}  // namespace

size_t CardWriters::cardsDirtied() const {
  size_t cards = 0;
  policy_.withMutators([&](std::span<Mutator* const> mutators) {
    for (const Mutator* mutator : mutators) cards += countOf(*mutator);
  });
  return cards + cardsTaken_;
}

void CardWriters::restartCount() {
  policy_.withMutators([](std::span<Mutator* const> mutators) {
    for (Mutator* mutator : mutators) mutator->cardsDirtied = 0;
  });
  cardsTaken_ = 0;
  countStartNanos_ = port::monotonicNanos();
}

uint32_t CardWriters::takeCountOf(Mutator& mutator) {
  const uint32_t cards = __atomic_exchange_n(&mutator.cardsDirtied, 0, __ATOMIC_RELAXED);
  cardsTaken_ += cards;
  return cards;
}

bool CardWriters::makePay(Mutator& mutator, const std::function<void()>& nap) {
  const auto debt = cardsOwed_.find(&mutator);
  const int64_t owed = debt != cardsOwed_.end() ? debt->second : 0;
  if (throttles_ != 0 && (countOf(mutator) + owed) * nanosPerCard_ >= kLeastWaitNanos) {
    // A nap ends in a poll, which comes here again, so nothing may be left to pay by then.
    if (owed != 0) debt->second = 0;
    const int64_t end = port::monotonicNanos() + (takeCountOf(mutator) + owed) * nanosPerCard_;
    while (throttles_ != 0 && port::monotonicNanos() < end) nap();
  }
  return throttles_ != 0;
}

void CardWriters::Throttle::tighten() {
  const bool isFirst = !std::exchange(isTight_, true) && writers_.throttles_++ == 0;
  writers_.nanosPerCard_ = isFirst ? kFirstNanosPerCard : std::min(2 * writers_.nanosPerCard_, kMostNanosPerCard);
  writers_.throttleFastestWriters();
}

// Every poll of a throttled thread takes the slow path, so a thread that the price would hardly slow is left alone.
void CardWriters::throttleFastestWriters() {
  const int64_t affordableCards = (port::monotonicNanos() - countStartNanos_) / nanosPerCard_;
  policy_.withMutators([&](std::span<Mutator* const> mutators) {
    uint32_t most = 0;
    for (const Mutator* mutator : mutators) most = std::max(most, mutator->cardsDirtied);
    cardsOwed_.clear();
    for (Mutator* mutator : mutators) {
      if (mutator->cardsDirtied <= std::max<int64_t>(affordableCards, most / kFastestPerThrottled)) continue;
      cardsOwed_[mutator] = mutator->cardsDirtied;
      policy_.client().beginThrottling(*mutator);
    }
  });
}

}  // namespace gc
