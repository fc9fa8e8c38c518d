#include "gc/phases/evacuator.h"

#include "hooks/hooks.h"
#include "port/time.h"

namespace gc {
namespace {

// A larger object stays where it is. It wastes no room, and copying it would lengthen the pause.
constexpr size_t kLargestMovedBytes = 16 * kKiB;
constexpr size_t kBufferBytes = 64 * kKiB;
// A region with more references into it than this stays, because updating them would take too long.
constexpr size_t kMostSlotsPerRegion = 32 * kKiB;
constexpr size_t kSearchStepBytes = 32 * kKiB;
constexpr size_t kNoRegion = SIZE_MAX;

bool isMovable(const Object* object) { return objectSize(object) <= kLargestMovedBytes; }

}  // namespace

bool Evacuator::choose(const Choice& choice, const std::function<bool()>& proceed) {
  FreeList& freeList = tenure_.freeList();
  std::vector<size_t> sparse;
  for (size_t region = 0; region < regions_.count(); ++region) {
    if (!proceed()) return false;
    const size_t live = regions_.liveBytes(region);
    // Copies may go to the top of the space, so a region that reaches above it cannot be a candidate.
    if (live == 0 || regions_[region].end > tenure_.extent().end) continue;
    const size_t waste =
        subtractOrZero(Regions::kRegionBytes, live + freeList.bytesIn(regions_[region], choice.leastUsableBytes));
    if (waste >= live || choice.takesDenseRegions) sparse.push_back(region);
  }
  std::ranges::sort(sparse, {}, [&](size_t region) { return regions_.liveBytes(region); });

  size_t room = choice.roomBytes;
  states_.assign(regions_.count(), State::Staying);
  slots_.resize(regions_.count());
  for (const size_t region : sparse) {
    if (!proceed()) return false;
    const size_t cost = regions_.liveBytes(region) + freeList.bytesIn(regions_[region], 0);
    if (cost > room) break;
    room -= cost;
    states_[region] = State::Candidate;
    order_.push_back(region);
    freeList.withdraw(regions_[region]);
  }
  return !order_.empty();
}

void Evacuator::beginSearch() {
  referentOffset_ = client_.referenceLayout().referentOffset;
  unsearched_ = tenure_.extent();
}

bool Evacuator::evacuateAtOnce(std::span<Space* const> spaces, const Pins& pins, size_t limit) {
  if (!choose({.roomBytes = subtractOrZero(limit, tenure_.used())}, [] { return true; })) return false;
  beginSearch();
  hooks::Hooks::fire(evacuate(spaces, pins, limit, INT64_MAX));
  end();
  return true;
}

// A slot that refers into its holder's own region needs no record, because evacuateRegion scans the holder.
inline void Evacuator::record(CompressedRef& slot, size_t ownRegion) {
  const size_t region = regions_.indexOf(addressOf(readRacing(slot).get()));
  if (region == ownRegion || stateOf(region) != State::Candidate) return;
  slots_[region].push_back(&slot);
  if (slots_[region].size() <= kMostSlotsPerRegion) return;
  states_[region] = State::Staying;
  slots_[region] = std::vector<CompressedRef*>();
}

bool Evacuator::findSome() {
  if (cards_.isEmpty() && !isEmpty(unsearched_)) {
    const AddressRange step{unsearched_.start, std::min(unsearched_.start + kSearchStepBytes, unsearched_.end)};
    unsearched_.start = step.end;
    cards_.add({&step, 1});
  }
  if (cards_.isEmpty()) cards_.add(changed_.takeSome());
  return 0 != cards_.scanSome([&](Object* object, AddressRange range) {
    const size_t ownRegion = isMovable(object) ? regions_.indexOf(addressOf(object)) : kNoRegion;
    forSlotsWithin(
        object, range, referentOffset_, [&](CompressedRef& slot) { record(slot, ownRegion); },
        [&](SlotRun run) {
          for (CompressedRef& slot : std::span(run.first, run.count)) record(slot, ownRegion);
        });
  });
}

hooks::RegionsEvacuated Evacuator::evacuate(std::span<Space* const> spaces, const Pins& pins, size_t limit,
                                            int64_t deadlineNanos) {
  const int64_t start = port::monotonicNanos();
  while (findSome() || changed_.count() != 0) {
  }
  hooks::RegionsEvacuated report{};
  while (regionsLeft() != 0 && (report.regions == 0 || port::monotonicNanos() < deadlineNanos)) {
    const size_t region = order_[evacuated_++];
    // A pinned array that starts in this region must stay, so nothing would be gained.
    if (!pins.within(regions_[region]).empty()) states_[region] = State::Staying;
    if (states_[region] != State::Candidate) continue;
    evacuateRegion(region, limit, report.moved);
    ++report.regions;
  }
  if (report.moved.objects != 0) updateRootsAndYoungObjects(spaces);
  report.regionsLeft = regionsLeft();
  report.nanos = port::monotonicNanos() - start;
  return report;
}

// Returns the object itself if tenure has no room.
Object* Evacuator::copy(Object* object, size_t limit) {
  const size_t bytes = sizeAfterMove(object);
  if (bytes > buffer_.size()) buffer_ = tenure_.takeCards(bytes, kBufferBytes, limit, 0);
  if (isEmpty(buffer_)) return object;
  Object* moved = moveObject(object, std::exchange(buffer_.start, buffer_.start + bytes));
  tenure_.note(addressOf(moved), bytes);
  tenure_.bitmap().reset(addressOf(object));
  headerOf(object) = forwardingTo(CompressedRef::of(moved));
  return moved;
}

inline Object* Evacuator::forwardeeOf(Object* object) const {
  if (stateOf(regions_.indexOf(addressOf(object))) != State::Evacuated) return object;
  return isForwarded(headerOf(object)) ? forwardeeIn(headerOf(object)).get() : object;
}

void Evacuator::evacuateRegion(size_t region, size_t limit, hooks::ObjectVolume& moved) {
  std::vector<Object*> objects;
  tenure_.bitmap().forEachObject(regions_[region], [&](Object* object) {
    __builtin_prefetch(object, 1);
    objects.push_back(object);
  });
  std::erase_if(objects, [](const Object* object) { return !isMovable(object); });
  for (Object*& object : objects) {
    Object* original = std::exchange(object, copy(object, limit));
    if (object != original) moved = {moved.objects + 1, moved.bytes + heapSize(object)};
  }
  states_[region] = State::Evacuated;

  const auto update = [&](CompressedRef& slot) { slot = CompressedRef::of(forwardeeOf(slot.get())); };
  const std::vector<CompressedRef*> slots = std::exchange(slots_[region], {});
  for (CompressedRef* slot : slots) __builtin_prefetch(slot, 1);
  for (CompressedRef* slot : slots) update(*slot);
  for (Object* object : objects) {
    forEachSlot(object, referentOffset_, [&](CompressedRef& slot) {
      update(slot);
      record(slot, kNoRegion);
      if (!isOld(slot.get())) *cardOf(&slot) = kDirtyCard;
    });
  }
}

void Evacuator::updateRootsAndYoungObjects(std::span<Space* const> spaces) const {
  UpdatingVisitor visitor([&](Object* object) { return forwardeeOf(object); });
  client_.visitRoots(visitor, RootSet::All);
  client_.visitWeakRoots(visitor, RootSet::All);
  for (Space* space : spaces) {
    if (space == &tenure_) continue;
    VM_CHECK(space->indexObjects() == nullptr);
    space->bitmap().forEachObject(space->extent(), [&](Object* object) {
      forEachSlot(object, referentOffset_, [&](CompressedRef& slot) { visitor.visit(slot); });
    });
  }
}

void Evacuator::end() {
  states_.clear();
  slots_.clear();
  order_.clear();
  evacuated_ = 0;
  unsearched_ = buffer_ = {};
  changed_.clear();
  cards_.clear();
}

}  // namespace gc
