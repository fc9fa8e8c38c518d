#include "gc/spaces/tenure_space.h"

#include "gc/spaces/workers.h"

namespace gc {
namespace {

// Small objects share a block, so that each does not take a whole card.
constexpr size_t kSmallObjectBytes = 4 * kKiB;
constexpr size_t kSmallObjectBlockBytes = 16 * kKiB;
constexpr size_t kSweepStripeBytes = 4 * kMiB;
// A sweep beside the program takes smaller steps, because a pause must wait for the step to end.
constexpr size_t kSweepStepBytes = 512 * kKiB;
constexpr size_t kLongestRunInStepBytes = 32 * kMiB;
constexpr unsigned kBriefSweepSteps = 16;

}  // namespace

TenureSpace::TenureSpace(AddressRange range, const ObjectBitmap& bitmap, unsigned threads, bool hasCards)
    : Space("tenure", range, port::kHugePageSize, bitmap),
      freeList_(threads),
      spans_(range.size() / kSpanBytes),
      hasCards_(hasCards) {
  layout_ = Layout::Tenure;
}

Block TenureSpace::takeCards(size_t least, size_t preferred, size_t limit, unsigned thread) {
  least = port::alignUp(least, kCardBytes);
  preferred = port::alignUp(preferred, kCardBytes);
  const AddressRange chunk = freeList_.take(least, preferred, thread);
  return isEmpty(chunk) ? extend(least, preferred, port::alignDown(limit, kCardBytes)) : Block{chunk, false};
}

// A pause cannot begin or end meanwhile, so the sweeping is brief if the space can grow by `bytes` instead.
template <typename HasFound>
void TenureSpace::sweepUntil(HasFound hasFound, size_t bytes, size_t limit) {
  const bool canGrow = extent().size() + bytes <= limit;
  for (unsigned steps = 0; !hasFound() && (steps < kBriefSweepSteps || !canGrow) && sweepSome();) ++steps;
}

void TenureSpace::sweepAhead(size_t bytes, size_t limit) {
  sweepUntil([&] { return freeList_.bytes() >= bytes; }, bytes, limit);
}

Block TenureSpace::takeSweeping(size_t least, size_t preferred, size_t limit) {
  Block block{};
  sweepUntil([&] { return static_cast<bool>(block = takeCards(least, preferred, 0, 0)); }, least + kCardBytes, limit);
  return block ? block : takeCards(least, preferred, limit, 0);
}

Block TenureSpace::takeObject(size_t bytes, size_t limit) {
  const port::LockGuard guard(mutatorLock_);
  Block object{};
  if (bytes > kSmallObjectBytes) {
    object = takeSweeping(bytes, bytes, limit);
  } else {
    if (smallObjects_.size() < bytes) smallObjects_ = takeSweeping(bytes, kSmallObjectBlockBytes, limit);
    object = smallObjects_;
    if (object) smallObjects_.start += bytes;
  }
  if (!object) return {};
  object.end = object.start + bytes;
  unnotedObjects_.push_back(objectAt(object.start));
  noteSpan(object.start, bytes);
  return object;
}

Block TenureSpace::takeBuffer(size_t least, size_t preferred) {
  const port::LockGuard guard(mutatorLock_);
  const Block buffer = takeSweeping(least, preferred, capacity());
  if (!buffer) return {};
  // A mutator joins a new buffer to its previous one if they are adjacent, so an object can straddle the two.
  if (!unindexedBuffers_.empty() && unindexedBuffers_.back().end == buffer.start) {
    unindexedBuffers_.back().end = buffer.end;
  } else {
    unindexedBuffers_.push_back(buffer);
  }
  return buffer;
}

void TenureSpace::noteNewObjects() {
  mutatorLock_.assertWorldIsStopped();
  for (Object* object : unnotedObjects_) noteNew(object);
  unnotedObjects_.clear();
}

void TenureSpace::noteNew(Object* object) const {
  bitmap().set(addressOf(object));
  if (hasCards_) dirtyCardsOfNewHolder(object);
}

void TenureSpace::unnoteNewObjects() {
  mutatorLock_.assertWorldIsStopped();
  for (const Object* object : unnotedObjects_) bitmap().reset(addressOf(object));
  for (const AddressRange& buffer : unindexedBuffers_) bitmap().clear(buffer);
}

bool TenureSpace::isNew(const Object* object) const {
  mutatorLock_.assertWorldIsStopped();
  const auto buffer = std::ranges::upper_bound(unindexedBuffers_, addressOf(object), {}, &AddressRange::end);
  return (buffer != unindexedBuffers_.end() && buffer->contains(addressOf(object))) ||
         std::ranges::binary_search(unnotedObjects_, object);
}

Object* TenureSpace::indexObjects() {
  mutatorLock_.assertWorldIsStopped();
  std::ranges::sort(unnotedObjects_);
  for (Object* object : unnotedObjects_) noteNew(object);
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

Object* TenureSpace::objectBefore(uintptr_t card, const ObjectBitmap& objects) const {
  const size_t offset = card - reserved().start;
  for (size_t back = kCardBytes; back <= std::min(offset, kSpanBytes); back += kCardBytes) {
    if (Object* object = objects.lastIn(card - back)) return object;
  }
  Object* large = std::atomic_ref(spans_[offset / kSpanBytes]).load(std::memory_order_relaxed).get();
  if (large == nullptr || addressOf(large) >= card) return nullptr;
  const uint64_t starts = std::atomic_ref(objects.wordOf(addressOf(large))).load(std::memory_order_acquire);
  return (starts & ObjectBitmap::bitOf(addressOf(large))) != 0 ? large : nullptr;
}

uintptr_t TenureSpace::skipEmptyCards(uintptr_t card, uintptr_t limit) const {
  while (card < limit && bitmap().wordOf(card) == 0) card += kCardBytes;
  return card;
}

// Only a card in which no object starts can be free, so the heap is read once for each run of such cards, to see how
// far the object before it reaches. Returns where the last run stopped, if that is beyond the stripe.
uintptr_t TenureSpace::sweepStripe(AddressRange stripe, const SweepBounds& bounds,
                                   std::vector<AddressRange>& chunks) const {
  uintptr_t card = stripe.start;
  while (card < stripe.end) {
    if (bitmap().wordOf(card) != 0) {
      card += kCardBytes;
      continue;
    }
    const Object* before = card == bounds.knownFreeCard ? nullptr : bitmap().lastIn(card - kCardBytes);
    const uintptr_t covered = before == nullptr ? card : std::max(card, addressOf(before) + heapSize(before));
    const uintptr_t start = port::alignUp(covered, kCardBytes);
    card = skipEmptyCards(port::alignDown(covered, kCardBytes),
                          start + std::min(bounds.end - start, bounds.longestRunBytes));
    if (start + FreeList::kMinChunkBytes > card) continue;
    chunks.push_back({start, card});
    cleanCards({start, card});
  }
  return card;
}

void TenureSpace::sweep(Workers& workers) {
  const Stripes stripes{extent(), kSweepStripeBytes};
  std::vector<std::vector<AddressRange>> found(stripes.count());
  workers.forEach(stripes.count(), [&](size_t index) {
    // A run belongs to the stripe in which it begins.
    AddressRange stripe = stripes[index];
    if (index != 0 && bitmap().wordOf(stripe.start - kCardBytes) == 0)
      stripe.start = skipEmptyCards(stripe.start, stripe.end);
    std::ignore = sweepStripe(stripe, {stripes.range.start, stripes.range.end, SIZE_MAX}, found[index]);
  });

  std::vector<AddressRange> chunks;
  for (const std::vector<AddressRange>& some : found) chunks.insert(chunks.end(), some.begin(), some.end());
  freeList_.rebuild(chunks);
  trimTop();
  forgetAllocation();
}

void TenureSpace::beginSweep(size_t liveBytes) {
  noteNewObjects();
  forgetAllocation();
  sweepLock_.assertWorldIsStopped();
  unswept_ = extent();
  knownFreeCard_ = unswept_.start;
  unsweptFreeBytes_ = subtractOrZero(unswept_.size(), liveBytes);
  freeList_.clear(unsweptFreeBytes_);
}

bool TenureSpace::sweepSome() {
  const port::LockGuard guard(sweepLock_);
  if (isEmpty(unswept_)) return false;
  const uintptr_t start = unswept_.start;
  std::vector<AddressRange> chunks;
  unswept_.start = sweepStripe({start, std::min(start + kSweepStepBytes, unswept_.end)},
                               {knownFreeCard_, unswept_.end, kLongestRunInStepBytes}, chunks);
  // If the step has cut a run short, the next must not look at the card before, which may be in use by then. Otherwise
  // it needs that card only if an object starts there, and nothing is ever allocated in such a card.
  if (!chunks.empty()) knownFreeCard_ = chunks.back().end;
  size_t found = 0;
  for (const AddressRange& chunk : chunks) found += chunk.size();
  unsweptFreeBytes_ = isEmpty(unswept_) ? 0 : subtractOrZero(unsweptFreeBytes_, found);
  freeList_.append(chunks);
  return true;
}

void TenureSpace::truncate(uintptr_t end, const std::vector<AddressRange>& gaps) {
  cleanCards(extent());
  lowerTop(port::alignUp(end, kCardBytes));
  freeList_.rebuild(gaps);
  forgetAllocation();
}

void TenureSpace::dirtyUsedCards() const {
  dirtyCards(memoryAt(extent().start), extent().size());
  freeList_.forEachChunk([&](const AddressRange& chunk) { cleanCards(chunk); });
}

void TenureSpace::cleanCards(AddressRange range) const {
  if (hasCards_) std::memset(cardOf(memoryAt(range.start)), 0, range.size() / kCardBytes);
}

void TenureSpace::forgetAllocation() {
  mutatorLock_.assertWorldIsStopped();
  smallObjects_ = {};
  unindexedBuffers_.clear();
  unnotedObjects_.clear();
  sweepLock_.assertWorldIsStopped();
  unswept_ = {};
  unsweptFreeBytes_ = 0;
}

}  // namespace gc
