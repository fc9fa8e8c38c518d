// Parallel sliding compaction, with new addresses computed from a side table.
//
//   before:  | A | . . | B | . | C |        after:  | A | B | C |
//
// 1. measure, in parallel: for each card, record which words are occupied by the objects that start in it.
// 2. assignDestinations, on one thread: a prefix sum over the cards gives the new address of each card's first object.
// 3. slide, in parallel: for each stripe of the space, update the references in its objects and then move them.
//
// An object's new address is its card's destination plus the occupied words below it in that card. No forwarding
// pointer is needed, so step 3 can update a reference whether or not its target has moved yet.
#include "gc/phases/compactor.h"

#include <array>

#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "port/backoff.h"
#include "port/time.h"

namespace gc {
namespace {

constexpr size_t kStripeBytes = 256 * kKiB;
constexpr size_t kWordsPerCard = kCardBytes / kNarrowAlignment;

// Describes the objects that start in one card. Each mask has a bit for each word of the card.
struct CardPlan {
  uint64_t occupied;
  uint64_t growing;       // the first words of the objects that gain a hash slot
  uintptr_t destination;  // of the first object; before step 2, the total size of the objects

  // With every word counted as occupied, each object's destination is its own address.
  static CardPlan toStay(uintptr_t card) { return {UINT64_MAX, 0, card}; }
  bool operator==(const CardPlan&) const = default;

  [[nodiscard]] size_t bytesBelow(uint64_t bit) const {
    const size_t growth = growing == 0 ? 0 : std::popcount(growing & (bit - 1)) * hashSlotBytes();
    return std::popcount(occupied & (bit - 1)) * kNarrowAlignment + growth;
  }
};

class Compactor {
 public:
  Compactor(TenureSpace& tenure, uint32_t referentOffset)
      : tenure_(tenure),
        bitmap_(tenure.bitmap()),
        stripes_{tenure.extent(), kStripeBytes},
        referentOffset_(referentOffset),
        plans_(tenure.extent().size() / kCardBytes),
        vacated_(stripes_.count()) {}

  hooks::ObjectVolume run(const Pins& pins, Client& client, Workers& workers) {
    workers.forEach(stripes_.count(), [&](size_t index) { measure(stripes_[index]); });
    const uintptr_t end = assignDestinations(pins.within(stripes_.range));
    workers.forEach(stripes_.count(), [&](size_t index) { slide(index); });
    tenure_.truncate(end, gaps_);

    UpdatingVisitor roots([&](Object* object) { return destinationOf(object); });
    client.visitRoots(roots, RootSet::All);
    client.visitWeakRoots(roots, RootSet::All);
    return {movedObjects_, movedBytes_};
  }

 private:
  [[nodiscard]] CardPlan& planOf(uintptr_t address) const {
    return plans_[(address - stripes_.range.start) / kCardBytes];
  }

  // False for null, and for an array that stayed in another space.
  [[nodiscard]] bool mayMove(uintptr_t address) const {
    return address >= firstMovingCard_ && address < stripes_.range.end;
  }

  [[nodiscard]] Object* destinationOf(Object* object) const {
    const uintptr_t address = addressOf(object);
    if (!mayMove(address)) return object;
    const CardPlan& plan = planOf(address);
    return objectAt(plan.destination + plan.bytesBelow(ObjectBitmap::bitOf(address)));
  }

  void measure(AddressRange stripe) const {
    bitmap_.forEachObject(stripe, [&](Object* object) {
      CardPlan& plan = planOf(addressOf(object));
      const uint64_t bit = ObjectBitmap::bitOf(addressOf(object));
      const size_t bytes = heapSize(object);
      const size_t words = bytes / kNarrowAlignment;
      // Sets `words` bits from `bit` upwards, or all the higher bits if the object runs past the card.
      plan.occupied |= (words < kWordsPerCard ? bit << words : 0) - bit;
      plan.destination += bytes;
      if (growsWhenMoved(object->flags)) plan.growing |= bit;
    });
  }

  // Returns the new end of the last object. An object that stays in place does not grow, and one that moves goes down
  // by at least the word that it may gain. So no object ends above its old end, and sliding in address order overwrites
  // nothing that has yet to move.
  uintptr_t assignDestinations(std::span<Object* const> pinned) {
    uintptr_t next = stripes_.range.start;
    firstMovingCard_ = next;
    for (uintptr_t card = next; card < stripes_.range.end; card += kCardBytes) {
      CardPlan& plan = planOf(card);
      const size_t bytes = std::exchange(plan.destination, next);
      if (bytes == 0) continue;
      Object* last = bitmap_.lastIn(card);
      if (!pinned.empty() && pinned.front() <= last) [[unlikely]] {
        // A pinned array starts in this card, so all of the card's objects stay, and the gap below it becomes free.
        while (!pinned.empty() && pinned.front() <= last) pinned = pinned.subspan(1);
        plan = CardPlan::toStay(card);
        const uintptr_t gapStart = port::alignUp(next, kCardBytes);
        if (gapStart + FreeList::kMinChunkBytes <= card) gaps_.push_back({gapStart, card});
        next = addressOf(last) + heapSize(last);
      } else {
        ObjectBitmap::forEachIn(plan.growing, card, [&](Object* object) {
          if (destinationOf(object) == object) plan.growing &= ~ObjectBitmap::bitOf(addressOf(object));
        });
        next += bytes + std::popcount(plan.growing) * hashSlotBytes();
      }

      const bool nothingHasMoved = !anyMoves_ && destinationOf(last) == last;
      if (nothingHasMoved) firstMovingCard_ = card + kCardBytes;
      anyMoves_ = !nothingHasMoved;
    }
    planOf(stripes_.range.end).destination = next;
    return next;
  }

  void slide(size_t index) {
    const AddressRange stripe = stripes_[index];
    bitmap_.forEachObject(stripe, [&](Object* object) {
      forEachSlot(object, referentOffset_, [&](CompressedRef& slot) {
        if (mayMove(addressOf(slot.get()))) slot = CompressedRef::of(destinationOf(slot.get()));
      });
    });
    if (stripe.end > firstMovingCard_) {
      awaitRoom(index, planOf(stripe.end).destination);
      move(stripe);
    }
    vacated_[index].store(true, std::memory_order_release);
  }

  // Waits until every lower stripe that starts below `destinationEnd` has been vacated. Workers claim stripes in order,
  // so the lowest unfinished stripe never waits, and there is no deadlock.
  void awaitRoom(size_t index, uintptr_t destinationEnd) {
    size_t lowest = lowestOccupied_.load(std::memory_order_acquire);
    for (port::Backoff backoff; lowest < index && stripes_[lowest].start < destinationEnd;) {
      if (vacated_[lowest].load(std::memory_order_acquire)) {
        ++lowest;
      } else {
        backoff.pause();
      }
    }
    lowestOccupied_.store(lowest, std::memory_order_release);
  }

  void move(AddressRange stripe) {
    hooks::ObjectVolume moved{};
    for (uintptr_t card = std::max(stripe.start, firstMovingCard_); card < stripe.end; card += kCardBytes) {
      if (planOf(card) == CardPlan::toStay(card)) continue;
      const uint64_t starts = std::atomic_ref(bitmap_.wordOf(card)).exchange(0, std::memory_order_relaxed);
      uintptr_t destination = planOf(card).destination;
      ObjectBitmap::forEachIn(starts, card, [&](Object* object) {
        const bool moves = destination != addressOf(object);
        const size_t bytes = heapSize(moves ? moveObject(object, destination) : object);
        if (moves) moved = {moved.objects + 1, moved.bytes + bytes};
        VM_CHECK(bitmap_.claim(destination));
        tenure_.noteSpan(destination, bytes);
        destination += bytes;
      });
    }
    movedObjects_ += moved.objects;
    movedBytes_ += moved.bytes;
  }

  TenureSpace& tenure_;
  const ObjectBitmap& bitmap_;
  Stripes stripes_;
  uint32_t referentOffset_;
  SideTable<CardPlan> plans_;
  uintptr_t firstMovingCard_ = 0;  // objects below it stay, as the long-lived ones at the bottom usually do
  bool anyMoves_ = false;
  std::vector<AddressRange> gaps_;  // the free ranges below cards that hold a pinned array
  std::vector<std::atomic<bool>> vacated_;
  std::atomic<size_t> lowestOccupied_ = 0;  // every stripe below it is vacated
  std::atomic<uint64_t> movedObjects_ = 0;
  std::atomic<uint64_t> movedBytes_ = 0;
};

}  // namespace

void compact(TenureSpace& tenure, const Pins& pins, Client& client, Workers& workers, const char* reason) {
  const int64_t start = port::monotonicNanos();
  const hooks::ObjectVolume moved =
      Compactor(tenure, client.referenceLayout().referentOffset).run(pins, client, workers);
  hooks::Hooks::fire(hooks::CompactionEnded{port::monotonicNanos() - start, moved, reason});
}

}  // namespace gc
