#include "gc/policies/scavenge_pages.h"

namespace gc {
namespace {

constexpr size_t kLeastPromotionToPrepare = 128 * kKiB;
// A large tenure keeps a further reserve, because the system is sometimes slow to find pages.
constexpr size_t kExtentPerReserve = 32;
constexpr size_t kLargestReserveBytes = 32 * kMiB;

}  // namespace

void ScavengePages::expectMoreLike(const hooks::ScavengeEnded& last, size_t lastEdenBytes, size_t usualPromotion,
                                   unsigned tenureAge) {
  // What is copied grows with eden.
  const auto scaled = [&](size_t bytes) {
    return bytes * (nursery_.edenCapacity() / kKiB) / (lastEdenBytes / kKiB + 1);
  };
  promotedBytes_ = std::max(usualPromotion, scaled(last.promoted.bytes));
  // If the tenure age has risen, what was promoted last time stays in the nursery.
  const size_t survived = last.survived.bytes + (tenureAge > last.tenureAge ? last.promoted.bytes : 0);
  survivedBytes_ = survived < port::kHugePageSize / 2 ? 0 : scaled(survived);
}

void ScavengePages::cancel() {
  prefaulter_.request({}, {});
  promotedBytes_ = survivedBytes_ = 0;
}

void ScavengePages::startTouching(size_t tenureLimit) {
  if (promotedBytes_ + survivedBytes_ < kLeastPromotionToPrepare) return;
  const size_t extent = tenure_.extent().size();
  const auto freshPagesFor = [&](size_t bytes) {
    return tenure_.commitAhead(subtractOrZero(bytes, subtractOrZero(extent, tenure_.used())), tenureLimit);
  };
  const AddressRange next = freshPagesFor(promotedBytes_ + promotedBytes_ / 2);
  const AddressRange all =
      freshPagesFor(2 * promotedBytes_ + std::min(extent / kExtentPerReserve, kLargestReserveBytes));
  BumpSpace& survivor = nursery_.emptySurvivor();
  const ObjectBitmap& bitmap = tenure_.bitmap();
  prefaulter_.request({{next, &tenure_},
                       {bitmap.pagesOf(next), nullptr},
                       {bitmap.twinOrItself().pagesOf(next), nullptr},
                       {survivor.commitAhead(survivedBytes_, survivor.capacity()), &survivor}},
                      {all, &tenure_});
}

void ScavengePages::awaitTouched(Client& client, Mutator& mutator) {
  if (prefaulter_.isLate()) {
    client.beginWaiting(mutator);
    prefaulter_.catchUp();
    client.endWaiting(mutator);
  }
  // The other pages can wait, and the pause needs every processor.
  prefaulter_.request({}, {});
}

}  // namespace gc
