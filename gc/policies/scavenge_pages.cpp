#include "gc/policies/scavenge_pages.h"

namespace gc {
namespace {

constexpr size_t kLeastPromotionToPrepare = 128 * kKiB;
constexpr size_t kLeastSurvivorsToPrepare = port::kHugePageSize / 2;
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
  // Many survivors that have now reached the tenure age come on top of that.
  if ((tenureAge <= 1 || tenureAge < last.tenureAge) && last.survived.bytes >= kLeastSurvivorsToPrepare)
    promotedBytes_ += last.survived.bytes;
  // If the tenure age has risen, what was promoted last time stays in the nursery.
  const size_t survived = last.survived.bytes + (tenureAge > last.tenureAge ? last.promoted.bytes : 0);
  survivedBytes_ = survived < kLeastSurvivorsToPrepare ? 0 : scaled(survived);
}

void ScavengePages::cancel() {
  prefaulter_.request({}, {});
  promotedBytes_ = survivedBytes_ = 0;
}

void ScavengePages::startTouching(size_t tenureLimit) {
  if (promotedBytes_ + survivedBytes_ < kLeastPromotionToPrepare) return;
  const size_t listedBytes = listedBytes_ = tenure_.freeList().bytes();
  const size_t extent = tenure_.extent().size();
  // Free memory that has yet to be swept does not count, because a pause would rather let tenure grow than sweep much.
  const auto freshPagesFor = [&](size_t bytes) {
    return tenure_.commitAhead(subtractOrZero(bytes, listedBytes), tenureLimit);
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

void ScavengePages::awaitTouched(Client& client, Mutator& mutator, size_t tenureLimit) {
  // The free list may have been emptied since, by large objects or for a new sweep.
  if (tenure_.freeList().bytes() < listedBytes_) startTouching(tenureLimit);
  if (prefaulter_.isLate()) {
    const Waiting waiting(client, mutator);
    prefaulter_.catchUp();
  }
  // The other pages can wait, and the pause needs every processor.
  prefaulter_.request({}, {});
}

}  // namespace gc
