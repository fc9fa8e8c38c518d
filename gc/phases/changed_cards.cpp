#include "gc/phases/changed_cards.h"

#include <utility>

#include "gc/phases/dirty_cards.h"

namespace gc {
namespace {

constexpr size_t kCardsPerWord = 64;
constexpr size_t kRunsTakenTogether = 1024;

}  // namespace

void ChangedCards::add(std::span<const AddressRange> runs) {
  for (const AddressRange& run : runs) {
    const size_t end = (run.end - port::kWidestHeapRange.start) / kCardBytes;
    if (end / kCardsPerWord >= words_.size()) words_.resize(end / kCardsPerWord + 1);
    for (size_t card = end - run.size() / kCardBytes; card < end;) {
      const size_t count = std::min(end - card, kCardsPerWord - card % kCardsPerWord);
      const uint64_t bits = UINT64_MAX >> (kCardsPerWord - count) << card % kCardsPerWord;
      uint64_t& word = words_[card / kCardsPerWord];
      count_ += std::popcount(bits & ~word);
      word |= bits;
      card += count;
    }
  }
}

std::span<const AddressRange> ChangedCards::takeSome() {
  taken_.clear();
  for (; count_ != 0 && nextWord_ < words_.size() && taken_.size() < kRunsTakenTogether; ++nextWord_) {
    const uint64_t word = std::exchange(words_[nextWord_], 0);
    count_ -= std::popcount(word);
    appendCards(taken_, port::kWidestHeapRange.start + nextWord_ * kCardsPerWord * kCardBytes, word);
  }
  if (taken_.empty()) nextWord_ = 0;
  return taken_;
}

}  // namespace gc
