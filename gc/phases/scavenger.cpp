#include "gc/phases/scavenger.h"

#include <span>

#include "port/time.h"

namespace gc {
namespace {

// Each worker copies into private buffers of these sizes, so that most copies need no synchronised allocation.
constexpr size_t kSurvivorBufferBytes = 16 * kKiB;
constexpr size_t kTenureBufferBytes = 64 * kKiB;
constexpr size_t kUnbufferedBytes = 8 * kKiB;                  // a larger object gets a block of its own
constexpr unsigned kFlagsShift = 8 * offsetof(Object, flags);  // the position of the flags in the header word

void add(hooks::ObjectVolume& sum, const hooks::ObjectVolume& more) {
  sum.objects += more.objects;
  sum.bytes += more.bytes;
}

// Most objects are a few words, for which a call would cost more than the copy.
[[gnu::always_inline]] inline void copyBody(Object* to, Object* from, size_t bytes) {
  constexpr size_t kStep = 16;
  constexpr size_t kLongestLoop = 128;
  if (bytes < sizeof(Object) + kStep) {
    if (bytes != sizeof(Object)) to->at<uint64_t>(sizeof(Object)) = from->at<uint64_t>(sizeof(Object));
  } else if (bytes <= kLongestLoop) {
    std::memcpy(&to->at<char>(bytes - kStep), &from->at<char>(bytes - kStep), kStep);
    for (size_t offset = sizeof(Object); offset < bytes - kStep; offset += kStep) {
      std::memcpy(&to->at<char>(offset), &from->at<char>(offset), kStep);
    }
  } else {
    std::memcpy(to + 1, from + 1, bytes - sizeof(Object));
  }
}

// Objects that refer to one another were mostly allocated together, and children before their parent. Prefetching the
// neighbouring addresses overlaps cache misses that following the references would take one after another.
[[gnu::always_inline]] inline void prefetchNeighbours(const Object* object) {
  __builtin_prefetch(memoryAt(addressOf(object) - 5 * kCacheLineBytes), 1);
  __builtin_prefetch(memoryAt(addressOf(object) - 3 * kCacheLineBytes), 1);
  __builtin_prefetch(memoryAt(addressOf(object) + 2 * kCacheLineBytes), 1);
}

}  // namespace

ScavengeResult Scavenger::scavenge(unsigned tenureAge, size_t tenureLimit, const Pins& pins) {
  const int64_t start = port::monotonicNanos();
  fromSpace_ = nursery_.fromSpace();
  const std::span<Object* const> leftovers = nursery_.emptySurvivor().leftovers();
  SelfForwarding staying;
  staying.add(pins.within(fromSpace_));
  staying.add(leftovers);
  const AddressRange followed = leftovers.empty() ? fromSpace_ : nursery_.reserved();
  followedStart_ = CompressedRef::of(objectAt(followed.start)).bits;
  followedLength_ = followed.size() >> referenceShift;
  tenureAge_ = tenureAge;
  tenureLimit_ = tenure_.reserved().start + tenureLimit;
  // Every card is cleaned before anything is copied, so that a card which this scavenge dirties again stays dirty.
  tenure_.noteNewObjects();
  const std::span<const AddressRange> dirtyCards = dirtyCards_.take(tenure_.extent());
  cardScanner_.add(dirtyCards);
  for (unsigned i = 0; i < copiers_.size(); ++i) {
    Copier& copier = copiers_[i];
    copier.index = i;
    copier.tenureAge = tenureAge;
    copier.objects = 0;
    copier.result = {};
    copier.tenureBlocks = {copier.tenureBuffer};
  }

  ScavengeResult sum{.report = {.tenureAge = tenureAge, .weak = trace(TraceScope::ofNursery())},
                     .dirtyCards = dirtyCards};

  promotedCards_.clear();
  hooks::ScavengeEnded& report = sum.report;
  for (Copier& copier : copiers_) {
    retireSurvivorBuffer(copier);
    // The next scavenge must not promote into a card that already holds objects: see gc/spaces/tenure_space.h.
    copier.tenureBuffer.start = port::alignUp(copier.tenureBuffer.start, kCardBytes);
    promotedCards_.insert(promotedCards_.end(), copier.tenureBlocks.begin(), copier.tenureBlocks.end());
    const hooks::ScavengeEnded& part = copier.result.report;
    add(report.promoted, part.promoted);
    add(report.survivorOverflow, part.survivorOverflow);
    add(report.tenureOverflow, part.tenureOverflow);
    report.survivorDiscarded += part.survivorDiscarded;
    report.tenureDiscarded += part.tenureDiscarded;
    report.dirtyCards += part.dirtyCards;
    report.survived.objects += copier.objects;
    for (size_t age = 0; age < sum.copied.size(); ++age) {
      sum.copied[age] += copier.result.copied[age];
      report.survived.bytes += copier.result.copied[age];
    }
  }
  report.survived.objects -= report.promoted.objects;
  report.survived.bytes -= report.promoted.bytes;
  report.nanos = port::monotonicNanos() - start;
  sum.tracingNanos = std::exchange(tracingNanos_, 0);
  std::erase_if(promotedCards_, isEmpty);
  sum.promotedCards = promotedCards_;
  return sum;
}

void Scavenger::forgetTenureBuffers() {
  for (Copier& copier : copiers_) copier.tenureBuffer = {};
}

[[gnu::always_inline]] inline void Scavenger::pushSlot(CompressedRef& slot, WorkStack::Cursor& stack) const {
  if (!isFollowed(slot)) return;
  __builtin_prefetch(slot.get(), 1);
  stack.push(WorkItem(&slot));
}

// Slots are pushed last first, so that objects end up in the order in which a program would walk them.
[[gnu::always_inline]] inline void Scavenger::pushRun(SlotRun whole, WorkStack::Cursor& stack) const {
  const SlotRun run = stack.firstPieceOf(whole);
  for (size_t i = run.count; i-- > 0;) pushSlot(run.first[i], stack);
}

[[gnu::always_inline]] inline void Scavenger::pushSlotsOf(Copier& copier, Object* copy, const Shape& shape,
                                                          WorkStack::Cursor& stack) const {
  const ShapeKind kind = shape.kind;
  if (kind == ShapeKind::PrimitiveArray) return;
  if (kind != ShapeKind::ReferenceArray) {
    const uint32_t* offsets = shape.referenceOffsets;
    for (uint32_t i = shape.referenceCount; i-- > 0;) pushSlot(slotAt(copy, offsets[i]), stack);
    if (kind == ShapeKind::Instance) return;
  }
  if (kind != ShapeKind::Reference) return pushRun(slotRunOf(copy, shape), stack);
  if (!isFollowed(referentOf(copy))) return;
  holdsWeakly(copy) ? copier.discovered.push_back(copy) : pushSlot(referentOf(copy), stack);
}

// Returns the object's copy, and makes the copy if there is none. With kShared, workers may race for one object. Each
// reserves room, and the winner of a compare-and-swap on the header installs the forwarding pointer and copies. The
// losers need only the copy's address and never read its contents, so relaxed ordering is enough. The header is read
// only once, since another worker may replace it at any moment.
template <bool kShared>
[[gnu::always_inline]] inline Object* Scavenger::evacuate(Copier& copier, Object* object, WorkStack::Cursor& stack) {
  const std::atomic_ref headerWord(headerOf(object));
  uint64_t header = headerWord.load(std::memory_order_relaxed);
  if (isForwarded(header)) return forwardeeIn(header).get();

  prefetchNeighbours(object);
  const Shape& shape = *reinterpret_cast<const Shape*>(uintptr_t{static_cast<uint32_t>(header)});
  const auto flags = static_cast<uint8_t>(header >> kFlagsShift);
  size_t bytes = objectSize(object, shape);
  if ((flags & kHashedFlag) != 0 && !isArray(shape)) [[unlikely]] {
    bytes += hashSlotBytes();
  }

  const unsigned age = (flags & kAgeMask) >> kAgeShift;
  const bool promote = age >= copier.tenureAge;
  AddressRange& buffer = promote ? copier.tenureBuffer : copier.survivorBuffer;
  uintptr_t address = buffer.start;
  if (bytes <= buffer.size()) [[likely]] {
    buffer.start = address + bytes;
  } else {
    address = allocateSlowly(copier, bytes, promote);
  }
  Object* copy = objectAt(address);

  if constexpr (kShared) {
    if (!headerWord.compare_exchange_strong(header, forwardingTo(CompressedRef::of(copy)), std::memory_order_relaxed)) {
      // Another worker won. Give the room back, or else zero it so that the space can still be walked.
      if (buffer.start == address + bytes && bytes <= kUnbufferedBytes) {
        buffer.start = address;
      } else {
        zero({address, address + bytes});
      }
      return forwardeeIn(header).get();
    }
  } else {
    headerWord.store(forwardingTo(CompressedRef::of(copy)), std::memory_order_relaxed);
  }

  // The copy is one scavenge older.
  headerOf(copy) = header + (uint64_t{1} << (kFlagsShift + kAgeShift));
  if (growsWhenMoved(flags)) [[unlikely]] {
    copyBody(copy, object, bytes - hashSlotBytes());
    storeHash(copy, addressOf(object));
  } else {
    copyBody(copy, object, bytes);
  }
  ++copier.objects;
  copier.result.copied[age] += bytes;
  if (isOld(copy)) {
    tenure_.note(address, bytes);
    countPromotion(copier, address, bytes, age);
  }
  pushSlotsOf(copier, copy, shape, stack);
  return copy;
}

[[gnu::always_inline]] inline void Scavenger::countPromotion(Copier& copier, uintptr_t address, size_t bytes,
                                                             unsigned age) const {
  hooks::ScavengeEnded& report = copier.result.report;
  add(report.promoted, {1, bytes});
  if (age < tenureAge_) add(report.survivorOverflow, {1, bytes});
  if (address + bytes > tenureLimit_) add(report.tenureOverflow, {1, bytes});
}

template <bool kShared, bool kNarrow>
void Scavenger::copyBatch(Copier& copier) {
  if constexpr (kNarrow) assumeNarrow();
  WorkStack::Cursor stack(pool_.stack(copier.index));
  for (unsigned budget = WorkPool::kBatchItems; budget != 0 && !stack.empty(); --budget) {
    const WorkItem item = stack.pop();
    if (item.isRun()) [[unlikely]] {
      pushRun(item.run(), stack);
      continue;
    }
    auto* slot = item.as<CompressedRef>();
    Object* copy = evacuate<kShared>(copier, slot->get(), stack);
    *slot = CompressedRef::of(copy);
    // An old slot that still refers to a young object is a root of the next scavenge too.
    if (addressOf(slot) < youngStart && !isOld(copy)) __atomic_store_n(cardOf(slot), kDirtyCard, __ATOMIC_RELAXED);
  }
}

Object* Scavenger::keep(Object* object) {
  if (!fromSpace_.contains(addressOf(object))) return object;
  WorkStack::Cursor stack(pool_.stack(0));
  return evacuate<false>(copiers_[0], object, stack);
}

Object* Scavenger::keepShared(Object* object, unsigned worker) {
  if (!fromSpace_.contains(addressOf(object))) return object;
  WorkStack::Cursor stack(pool_.stack(worker));
  return evacuate<true>(copiers_[worker], object, stack);
}

void Scavenger::drain(std::vector<Object*>& discovered) {
  const int64_t start = port::monotonicNanos();
  pool_.drain(*this);
  tracingNanos_ += port::monotonicNanos() - start;
  for (Copier& copier : copiers_) {
    discovered.insert(discovered.end(), copier.discovered.begin(), copier.discovered.end());
    copier.discovered.clear();
  }
}

Object* Scavenger::survivorOf(Object* object) const {
  if (!fromSpace_.contains(addressOf(object))) return object;
  return isForwarded(headerOf(object)) ? forwardeeIn(headerOf(object)).get() : nullptr;
}

bool Scavenger::runBatch(unsigned worker, bool shared) {
  Copier& copier = copiers_[worker];
  if (pool_.stack(worker).empty()) return scanCards(copier);
  if (isNarrow()) {
    shared ? copyBatch<true, true>(copier) : copyBatch<false, true>(copier);
  } else {
    shared ? copyBatch<true, false>(copier) : copyBatch<false, false>(copier);
  }
  return true;
}

uintptr_t Scavenger::allocateSlowly(Copier& copier, size_t bytes, bool promote) {
  const uintptr_t address = promote ? 0 : allocateSurvivor(copier, bytes);
  return address != 0 ? address : allocateTenured(copier, bytes);
}

uintptr_t Scavenger::allocateSurvivor(Copier& copier, size_t bytes) {
  BumpSpace& survivor = nursery_.emptySurvivor();
  if (bytes > kUnbufferedBytes) return survivor.take(bytes, bytes).start;
  retireSurvivorBuffer(copier);
  const Block block = survivor.take(bytes, kSurvivorBufferBytes);
  if (block) {
    copier.survivorBuffer = {block.start + bytes, block.end};
  } else {
    copier.tenureAge = 0;
  }
  return block.start;
}

void Scavenger::retireSurvivorBuffer(Copier& copier) {
  const AddressRange rest = std::exchange(copier.survivorBuffer, {});
  if (isEmpty(rest)) return;
  zero(rest);
  copier.result.report.survivorDiscarded += rest.size();
}

uintptr_t Scavenger::allocateTenured(Copier& copier, size_t bytes) {
  AddressRange& buffer = copier.tenureBuffer;
  if (bytes > buffer.size()) {
    const bool alone = bytes > kUnbufferedBytes;
    const Block block = tenure_.takeCards(bytes, alone ? bytes : kTenureBufferBytes, SIZE_MAX, copier.index);
    if (!block) port::exhausted("the system has no memory for the objects that survive a scavenge");
    copier.tenureBlocks.push_back(block);
    if (alone) return block.start;
    if (block.start != buffer.end) {
      copier.result.report.tenureDiscarded += buffer.size();
      buffer.start = block.start;
    }
    buffer.end = block.end;
  }
  buffer.start += bytes;
  return buffer.start - bytes;
}

// Pushes the slots of some dirty cards; false if there were none left. A referent counts as strong here, because a
// scavenge cannot tell whether an old Reference is itself alive.
bool Scavenger::scanCards(Copier& copier) {
  WorkStack::Cursor stack(pool_.stack(copier.index));
  const size_t cards = cardScanner_.scanSome([&](Object* object, AddressRange range) {
    forSlotsWithin(
        object, range, referentOffset(), [&](CompressedRef& slot) { pushSlot(slot, stack); },
        [&](SlotRun run) { pushOldRun(run, stack); });
  });
  copier.result.report.dirtyCards += cards;
  return cards != 0;
}

// Most of a large old array refers to no young object, and the test of a group compiles to vector instructions.
void Scavenger::pushOldRun(SlotRun run, WorkStack::Cursor& stack) const {
  constexpr size_t kGroup = 16;
  size_t count = run.count;
  for (; count % kGroup != 0; --count) pushSlot(run.first[count - 1], stack);
  for (; count != 0; count -= kGroup) {
    CompressedRef* group = run.first + count - kGroup;
    uint32_t any = 0;
    for (size_t i = 0; i < kGroup; ++i) any |= isFollowed(group[i]) ? ~0U : 0;
    for (size_t i = kGroup; any != 0 && i-- > 0;) pushSlot(group[i], stack);
  }
}

}  // namespace gc
