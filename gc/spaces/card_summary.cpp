#include "gc/spaces/card_summary.h"

#include <array>

#include "port/page_map.h"

namespace gc {
namespace {

// Below this, reading every card takes no longer than asking the kernel.
constexpr size_t kLeastSummarisedBytes = 256 * kMiB;
// Dirtying a discarded page costs a page fault, so pages are discarded seldom.
constexpr uint64_t kScavengesPerDiscard = 16;

constexpr std::array<uint8_t, port::kPageSize> kCleanPage{};

}  // namespace

void CardSummary::refresh(AddressRange space) {
  start_ = space.start;
  touched_.clear();
  if (space.size() < kLeastSummarisedBytes) return;
  touched_ = port::touchedPages(cardOf(memoryAt(start_)), port::alignUp(space.size(), kRegionBytes) / kRegionBytes);
  if (refreshes_++ % kScavengesPerDiscard == 0) discardCleanPages();
}

void CardSummary::discardCleanPages() {
  const auto pageOf = [&](size_t region) { return cardOf(memoryAt(start_ + region * kRegionBytes)); };
  const auto isNeedless = [&](size_t region) {
    return touched_[region] && std::memcmp(pageOf(region), kCleanPage.data(), kCleanPage.size()) == 0;
  };
  for (size_t region = 0; region < touched_.size(); ++region) {
    const size_t first = region;
    for (; region < touched_.size() && isNeedless(region); ++region) touched_[region] = false;
    if (region != first) port::discard(pageOf(first), (region - first) * port::kPageSize);
  }
}

}  // namespace gc
