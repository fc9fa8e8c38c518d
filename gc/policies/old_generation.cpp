#include "gc/policies/old_generation.h"

#include "gc/phases/compactor.h"
#include "options/option.h"
#include "port/file.h"

namespace gc {
namespace {

VM_OPTION options::Option<bool> kPrintsFreeLists{"-Xgc", "printFreeLists", "print the free lists after each sweep"};
VM_OPTION options::Option<uint32_t> kLeastFreePercent{
    "-XX", "MinHeapFreeRatio=<PERCENT>", 33, "after a collection, grow tenure until this share is free", {.most = 100}};
VM_OPTION options::Option<uint32_t> kMostFreePercent{
    "-XX",
    "MaxHeapFreeRatio=<PERCENT>",
    60,
    "leave no more than this share of tenure free, however often it must be collected",
    {.most = 100, .notes = "Unless it is given, 96m may always be free"}};

// Headroom doubles when global collections take more than the first share of the time, and halves below the second.
constexpr int64_t kGrowAbovePercent = 5;
constexpr int64_t kShrinkBelowPercent = 1;
constexpr size_t kLeastHeadroom = 4 * kMiB;
constexpr size_t kHeadroomAlwaysAllowed = 96 * kMiB;
constexpr size_t kLeastLargeHeadroom = 384 * kMiB;
// Tenure counts as fragmented when its waste exceeds both this size and its extent divided by kExtentPerToleratedWaste.
constexpr size_t kWasteIgnored = 2 * kMiB;
constexpr size_t kExtentPerToleratedWaste = 3;

}  // namespace

OldGeneration::OldGeneration(AddressRange range, size_t initialBytes, const Settings& settings, Client& client,
                             WorkPool& pool, const ObjectBitmap& bitmap, bool hasCards)
    : settings_(settings),
      client_(client),
      workers_(pool.workers()),
      tenure_(range, bitmap, settings.threads, hasCards),
      marker_(client, pool, tenure_, bitmap),
      initialBytes_(initialBytes),
      lastEndNanos_(port::monotonicNanos()) {
  tenure_.setCapacity(initialBytes);
}

size_t OldGeneration::bytesWorthReusing() const {
  constexpr size_t kLeastGrowth = 96 * kMiB;
  constexpr size_t kGrowthPerLiveByte = 3;
  return liveBytes_ + std::max(kGrowthPerLiveByte * liveBytes_, kLeastGrowth);
}

size_t OldGeneration::targetBytes() const {
  return std::max(roomyBytes_, std::min(initialBytes_, bytesWorthReusing()));
}

void OldGeneration::noteConcurrentCollection(size_t liveBytes, int64_t costNanos) {
  liveBytes_ = liveBytes;
  startNanos_ = port::monotonicNanos() - costNanos;
}

hooks::ObjectVolume OldGeneration::markAndSweep(std::span<Space* const> spaces, const TraceScope& scope) {
  startNanos_ = port::monotonicNanos();
  listedBytesBeforeSweep_ = tenure_.freeList().bytes();
  const hooks::ObjectVolume live = marker_.mark(spaces, scope);
  liveBytes_ = live.bytes;
  sweep();
  return live;
}

void OldGeneration::sweep() {
  const int64_t sweepStart = port::monotonicNanos();
  tenure_.sweep(workers_);
  hooks::Hooks::fire(hooks::SweepEnded{port::monotonicNanos() - sweepStart});
  if (settings_[kPrintsFreeLists]) port::writeError("Analysis of tenure freelist:\n" + tenure_.freeList().describe());
}

void OldGeneration::beginSweep(size_t liveBytes) {
  listedBytesBeforeSweep_ = tenure_.freeList().bytes();
  tenure_.beginSweep(liveBytes);
}

OldGeneration::Waste OldGeneration::waste(size_t liveBytes, bool ranOutOfRoom) const {
  return {subtractOrZero(tenure_.used(), liveBytes), ranOutOfRoom ? listedBytesBeforeSweep_ : 0};
}

size_t OldGeneration::neededBytes(const Goal& goal) const {
  const size_t objectBytes = port::alignUp(goal.objectBytes, kCardBytes);
  const bool goesOnTop = objectBytes != 0 && !tenure_.freeList().hasChunkOf(objectBytes);
  const size_t withObject = port::alignUp(tenure_.extent().size() + (goesOnTop ? objectBytes : 0), port::kPageSize);
  return withObject <= settings_.maxBytes ? withObject : port::alignUp(tenure_.extent().size(), port::kPageSize);
}

const char* OldGeneration::reasonToCompact(const Goal& goal, size_t limit) const {
  if (settings_.compaction == Compaction::Never) return nullptr;
  if (settings_.compaction == Compaction::Always) return "forced compaction";
  if (goal.reason == CollectionReason::Dump) return "forced gc with compaction";
  if (goal.reason == CollectionReason::Aggressive) return "compact on aggressive collection";

  const size_t extent = tenure_.extent().size();
  const bool objectFitsNowhere = extent + goal.objectBytes > limit &&
                                 liveBytes_ + goal.objectBytes <= settings_.maxBytes &&
                                 !tenure_.freeList().hasChunkOf(goal.objectBytes + kCardBytes);
  if (extent > limit || objectFitsNowhere) return "compact to meet allocation";

  const auto [holeBytes, passedOverBytes] = waste(liveBytes_, goal.wasFull);
  if (holeBytes + passedOverBytes > std::max(kWasteIgnored, extent / kExtentPerToleratedWaste))
    return "heap fragmented";
  // Memory can be given back to the system only from the top, so compact if that would let the space shrink by half.
  const size_t headroom = goal.reason == CollectionReason::Explicit ? kLeastHeadroom : headroom_ + goal.spareBytes;
  if (extent > initialBytes_ && extent > 2 * (liveBytes_ + headroom)) return "heap fragmented";
  return nullptr;
}

bool OldGeneration::compactIfNeeded(const Goal& goal, size_t limit, const Pins& pins) {
  const char* reason = reasonToCompact(goal, limit);
  if (reason != nullptr) compact(tenure_, pins, client_, workers_, reason);
  return reason != nullptr;
}

size_t OldGeneration::headroomAt(const options::Option<uint32_t>& freePercent, size_t liveBytes,
                                 size_t leastByDefault) const {
  const size_t percent = settings_[freePercent];
  const size_t bytes = percent == 100 ? settings_.maxBytes : liveBytes * percent / (100 - percent);
  return std::max(bytes, settings_.optionValues->lastUseOf(freePercent) != nullptr ? kLeastHeadroom : leastByDefault);
}

size_t OldGeneration::mostBytesWorthKeeping() const {
  return std::max(tenure_.used() + headroomAt(kMostFreePercent, tenure_.used(), kHeadroomAlwaysAllowed), initialBytes_);
}

bool OldGeneration::adaptHeadroom(const Goal& goal) {
  const int64_t now = port::monotonicNanos();
  const int64_t percent = (now - startNanos_) * 100 / std::max<int64_t>(now - std::exchange(lastEndNanos_, now), 1);
  size_t most = headroomAt(kMostFreePercent, liveBytes_, kHeadroomAlwaysAllowed);
  // A concurrent collection holds nobody up, so a large heap is collected somewhat more often to keep it small: by
  // default its holes and its headroom together are no larger than its live data.
  const size_t besideHoles = subtractOrZero(2 * liveBytes_, usedAfterCollection_);
  if (goal.isConcurrent && settings_.optionValues->lastUseOf(kMostFreePercent) == nullptr)
    most = std::min(most, std::max({besideHoles, headroomAt(kLeastFreePercent, liveBytes_, 0), kLeastLargeHeadroom}));
  // If the two ratios cross, the one that was given wins.
  const size_t wantedLeast = headroomAt(kLeastFreePercent, liveBytes_, kLeastHeadroom);
  const size_t least =
      settings_.optionValues->lastUseOf(kLeastFreePercent) != nullptr ? wantedLeast : std::min(wantedLeast, most);
  const bool isCostly = goal.wasFull && percent >= kGrowAbovePercent;
  if (isCostly) {
    headroom_ = 2 * std::max(headroom_, least);
  } else if (goal.reason == CollectionReason::Explicit) {
    headroom_ = 0;
  } else if (percent < kShrinkBelowPercent) {
    headroom_ /= 2;
  }
  headroom_ = std::clamp(headroom_, least, std::max(least, most));
  return isCostly;
}

void OldGeneration::resize(const Goal& goal, size_t limit) {
  const size_t capacity = tenure_.capacity();
  const size_t needed = neededBytes(goal);
  const size_t objectBytes = goal.objectBytes <= settings_.maxBytes ? goal.objectBytes : 0;
  usedAfterCollection_ = subtractOrZero(tenure_.used(), goal.newBytes) + objectBytes;
  const bool isCostly = adaptHeadroom(goal);
  roomyBytes_ = port::alignUp(usedAfterCollection_ + std::max(headroom_, goal.spareBytes), kMiB);
  const size_t wanted =
      std::max(needed, std::min(std::max({roomyBytes_, initialBytes_, std::min(goal.keptBytes, capacity)}), limit));

  if (wanted > capacity) {
    const char* reason = isCostly ? "excessive time being spent in gc" : "insufficient free space following gc";
    gc::resize(tenure_, wanted, false,
               needed > capacity && goal.objectBytes != 0 ? "satisfy allocation request" : reason);
  } else if (capacity > limit || wanted < capacity - capacity / 4) {
    gc::resize(tenure_, wanted, false, "excess free space following gc");
  }
}

}  // namespace gc
