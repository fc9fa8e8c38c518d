#include "gc/phases/dirty_cards.h"

#include <emmintrin.h>

namespace gc {
namespace {

constexpr size_t kStripeBytes = 128 * kMiB;
constexpr size_t kCardsPerProbe = 64;
constexpr size_t kProbeBytes = kCardsPerProbe * kCardBytes;

// A bit for each of the 64 cards that is dirty.
uint64_t probe(const uint8_t* cards) {
  constexpr size_t kStep = sizeof(__m128i);
  uint64_t clean = 0;
  for (size_t i = 0; i < kCardsPerProbe; i += kStep) {
    const __m128i some = _mm_load_si128(reinterpret_cast<const __m128i*>(cards + i));
    clean |= uint64_t{static_cast<uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_setzero_si128())))} << i;
  }
  return ~clean;
}

}  // namespace

void DirtyCards::listStripe(AddressRange stripe, std::vector<AddressRange>& runs) const {
  runs.clear();
  for (uintptr_t region = stripe.start; region < stripe.end; region += CardSummary::kRegionBytes) {
    if (!summary_.mayHaveDirtyCards(region)) continue;
    const uintptr_t end = std::min(region + CardSummary::kRegionBytes, stripe.end);
    for (uintptr_t first = region; first < end; first += kProbeBytes) {
      const size_t cards = (end - first + kCardBytes - 1) / kCardBytes;
      const uint64_t inStripe = cards < kCardsPerProbe ? (uint64_t{1} << cards) - 1 : UINT64_MAX;
      appendCards(runs, first, probe(cardOf(memoryAt(first))) & inStripe);
    }
  }
}

std::span<const AddressRange> DirtyCards::list(AddressRange space) {
  summary_.refresh(space);
  const Stripes stripes{space, kStripeBytes};
  byStripe_.resize(stripes.count());
  workers_.forEach(stripes.count(), [&](size_t index) { listStripe(stripes[index], byStripe_[index]); });
  runs_.clear();
  for (const std::vector<AddressRange>& some : byStripe_) runs_.insert(runs_.end(), some.begin(), some.end());
  return runs_;
}

std::span<const AddressRange> DirtyCards::take(AddressRange space) {
  for (const AddressRange& run : list(space)) std::memset(cardOf(memoryAt(run.start)), 0, run.size() / kCardBytes);
  return runs_;
}

}  // namespace gc
