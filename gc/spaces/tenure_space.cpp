#include "gc/spaces/tenure_space.h"

#include "gc/spaces/workers.h"

namespace gc {
namespace {

// Small objects share a block, so that each does not take a whole card.
constexpr size_t kSmallObjectBytes = 4 * kKiB;
constexpr size_t kSmallObjectBlockBytes = 16 * kKiB;
constexpr size_t kSweepStripeBytes = 4 * kMiB;

}  // namespace

TenureSpace::TenureSpace(AddressRange range, const ObjectBitmap& bitmap, unsigned threads, bool hasCards)
    : Space("tenure", range, port::kHugePageSize, bitmap),
      freeList_(threads),
      spans_(range.size() / kSpanBytes),
      hasCards_(hasCards) {}

Block TenureSpace::takeCards(size_t least, size_t preferred, size_t limit, unsigned thread) {
  least = port::alignUp(least, kCardBytes);
  preferred = port::alignUp(preferred, kCardBytes);
  const AddressRange chunk = freeList_.take(least, preferred, thread);
  return isEmpty(chunk) ? extend(least, preferred, port::alignDown(limit, kCardBytes)) : Block{chunk, false};
}

Block TenureSpace::takeObject(size_t bytes, size_t limit) {
  const port::LockGuard guard(mutatorLock_);
  Block object{};
  if (bytes > kSmallObjectBytes) {
    object = takeCards(bytes, bytes, limit, 0);
  } else {
    if (smallObjects_.size() < bytes) smallObjects_ = takeCards(bytes, kSmallObjectBlockBytes, limit, 0);
    object = smallObjects_;
    if (object) smallObjects_.start += bytes;
  }
  if (!object) return {};
  object.end = object.start + bytes;
  note(object.start, bytes);
  if (hasCards_) dirtyCards(memoryAt(object.start), bytes);
  return object;
}

Block TenureSpace::takeBuffer(size_t least, size_t preferred) {
  const port::LockGuard guard(mutatorLock_);
  const Block buffer = takeCards(least, preferred, capacity(), 0);
  if (!buffer) return {};
  // A mutator joins a new buffer to its previous one if they are adjacent, so an object can straddle the two.
  if (!unindexedBuffers_.empty() && unindexedBuffers_.back().end == buffer.start) {
    unindexedBuffers_.back().end = buffer.end;
  } else {
    unindexedBuffers_.push_back(buffer);
  }
  return buffer;
}

Object* TenureSpace::indexObjects() {
  mutatorLock_.assertWorldIsStopped();
  std::sort(unindexedBuffers_.begin(), unindexedBuffers_.end(), [](auto& a, auto& b) { return a.start < b.start; });
  for (size_t i = 0; i < unindexedBuffers_.size(); ++i) {
    AddressRange run = unindexedBuffers_[i];
    while (i + 1 < unindexedBuffers_.size() && unindexedBuffers_[i + 1].start == run.end) {
      run.end = unindexedBuffers_[++i].end;
    }
    if (Object* broken = indexRun(run)) return broken;
  }
  return nullptr;
}

void TenureSpace::noteSpan(uintptr_t address, size_t bytes) const {
  if (bytes <= kSpanBytes) return;
  for (uintptr_t covered = port::alignUp(address, kSpanBytes); covered < address + bytes; covered += kSpanBytes) {
    std::atomic_ref(spans_[(covered - reserved().start) / kSpanBytes])
        .store(CompressedRef::of(objectAt(address)), std::memory_order_relaxed);
  }
}

Object* TenureSpace::objectBefore(uintptr_t card) const {
  const size_t offset = card - reserved().start;
  for (size_t back = kCardBytes; back <= std::min(offset, kSpanBytes); back += kCardBytes) {
    if (Object* object = bitmap().lastIn(card - back)) return object;
  }
  Object* large = std::atomic_ref(spans_[offset / kSpanBytes]).load(std::memory_order_relaxed).get();
  if (large == nullptr || addressOf(large) >= card) return nullptr;
  const uint64_t starts = std::atomic_ref(bitmap().wordOf(addressOf(large))).load(std::memory_order_acquire);
  return (starts & ObjectBitmap::bitOf(addressOf(large))) != 0 ? large : nullptr;
}

// Only a card in which no object starts can be free, so the heap is read once for each run of such cards, to see how
// far the object before it reaches. A run belongs to the stripe in which it begins.
void TenureSpace::sweepStripe(AddressRange stripe, std::vector<AddressRange>& chunks) const {
  const AddressRange all = extent();
  const auto skipEmptyCards = [&](uintptr_t card, uintptr_t limit) {
    while (card < limit && bitmap().wordOf(card) == 0) card += kCardBytes;
    return card;
  };
  uintptr_t card = stripe.start;
  if (card != all.start && bitmap().wordOf(card - kCardBytes) == 0) card = skipEmptyCards(card, stripe.end);
  while (card < stripe.end) {
    if (bitmap().wordOf(card) != 0) {
      card += kCardBytes;
      continue;
    }
    const Object* before = card == all.start ? nullptr : bitmap().lastIn(card - kCardBytes);
    const uintptr_t start = before == nullptr ? card : port::alignUp(addressOf(before) + heapSize(before), kCardBytes);
    card = skipEmptyCards(card, all.end);
    if (start + FreeList::kMinChunkBytes > card) continue;
    chunks.push_back({start, card});
    cleanCards({start, card});
  }
}

void TenureSpace::sweep(Workers& workers) {
  const Stripes stripes{extent(), kSweepStripeBytes};
  std::vector<std::vector<AddressRange>> found(stripes.count());
  workers.forEach(stripes.count(), [&](size_t index) { sweepStripe(stripes[index], found[index]); });

  std::vector<AddressRange> chunks;
  for (const std::vector<AddressRange>& some : found) chunks.insert(chunks.end(), some.begin(), some.end());
  if (!chunks.empty() && chunks.back().end == extent().end) {
    lowerTop(chunks.back().start);
    chunks.pop_back();
  }
  freeList_.rebuild(std::move(chunks));
  forgetAllocation();
}

void TenureSpace::truncate(uintptr_t end, std::vector<AddressRange> gaps) {
  cleanCards(extent());
  lowerTop(port::alignUp(end, kCardBytes));
  freeList_.rebuild(std::move(gaps));
  forgetAllocation();
}

void TenureSpace::dirtyUsedCards() const {
  dirtyCards(memoryAt(extent().start), extent().size());
  for (const AddressRange& chunk : freeList_.chunks()) cleanCards(chunk);
}

void TenureSpace::cleanCards(AddressRange range) const {
  if (hasCards_) std::memset(cardOf(memoryAt(range.start)), 0, range.size() / kCardBytes);
}

void TenureSpace::forgetAllocation() {
  mutatorLock_.assertWorldIsStopped();
  smallObjects_ = {};
  unindexedBuffers_.clear();
}

}  // namespace gc
