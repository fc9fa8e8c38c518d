#include "gc/phases/changed_cards.h"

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
    for (size_t card = end - run.size() / kCardBytes; card < end; ++card) {
      uint64_t& word = words_[card / kCardsPerWord];
      count_ += ~word >> card % kCardsPerWord & 1;
      word |= uint64_t{1} << card % kCardsPerWord;
    }
  }
}

std::span<const AddressRange> ChangedCards::takeSome() {
  taken_.clear();
  for (; count_ != 0 && nextWord_ < words_.size() && taken_.size() < kRunsTakenTogether; ++nextWord_) {
    for (uint64_t& word = words_[nextWord_]; word != 0; word &= word - 1, --count_)
      appendCard(taken_,
                 port::kWidestHeapRange.start + (nextWord_ * kCardsPerWord + std::countr_zero(word)) * kCardBytes);
  }
  if (taken_.empty()) nextWord_ = 0;
  return taken_;
}

}  // namespace gc
