// Mends fragmentation a few regions at a time. The objects of a sparse region are copied to free memory elsewhere in
// tenure, and a later sweep frees the region whole.
//
// 1. choose, after a sweep: the candidates' free chunks leave the free list, so that no copy lands in one.
// 2. findSome, beside the program: one pass over tenure records, for each candidate, the slots that refer into it. Each
//    scavenge reports the cards that have changed since, and they are searched again.
// 3. evacuate, in several pauses: for one region after another, copy its objects and update its recorded slots. Then
//    update the roots and the young objects.
//
// No memory is freed until the last region is done. So a recorded slot is always safe to read, even if its holder has
// died or moved, or it now refers somewhere else.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "gc/phases/card_scanner.h"
#include "gc/phases/changed_cards.h"
#include "gc/phases/regions.h"
#include "gc/pins.h"
#include "hooks/gc_events.h"

namespace gc {

// One thread at a time may use it.
class Evacuator {
 public:
  Evacuator(Client& client, TenureSpace& tenure, const Regions& regions)
      : client_(client), tenure_(tenure), regions_(regions), cards_(tenure, tenure.bitmap()) {}

  struct Choice {
    size_t leastUsableBytes = 0;  // a smaller free chunk counts as waste
    size_t roomBytes = SIZE_MAX;  // for the copies, and for the free chunks that cannot be used meanwhile
    bool takesDenseRegions = false;
  };
  // Chooses the regions that hold more waste than live data, the emptiest first. It calls `proceed` often, and gives up
  // if that returns false. True if there is a candidate.
  bool choose(const Choice& choice, const std::function<bool()>& proceed);
  [[nodiscard]] size_t regionsLeft() const { return order_.size() - evacuated_; }

  // Starts step 2.
  void beginSearch();
  // With the world stopped: these cards have changed.
  void searchLater(std::span<const AddressRange> cards) { changed_.add(cards); }
  [[nodiscard]] size_t cardsToSearch() const { return changed_.count(); }
  // Does a few microseconds of step 2. False if it has caught up.
  bool findSome();

  // With the world stopped, just after a scavenge. Evacuates at least one region, and more until the deadline. Tenure
  // may grow to `limit` bytes.
  hooks::RegionsEvacuated evacuate(std::span<Space* const> spaces, const Pins& pins, size_t limit,
                                   int64_t deadlineNanos);
  // All three steps in one pause, just after a sweep. Returns whether it evacuated a region.
  bool evacuateAtOnce(std::span<Space* const> spaces, const Pins& pins, size_t limit);
  // Must come before the next sweep, whether or not regions are left.
  void end();

 private:
  enum class State : uint8_t { Staying, Candidate, Evacuated };

  [[nodiscard]] State stateOf(size_t region) const {
    return region < states_.size() ? states_[region] : State::Staying;
  }
  void record(CompressedRef& slot, size_t ownRegion);
  void evacuateRegion(size_t region, size_t limit, hooks::ObjectVolume& moved);
  [[nodiscard]] Object* copy(Object* object, size_t limit);
  [[nodiscard]] Object* forwardeeOf(Object* object) const;
  void updateRootsAndYoungObjects(std::span<Space* const> spaces) const;

  Client& client_;
  TenureSpace& tenure_;
  const Regions& regions_;
  uint32_t referentOffset_ = 0;
  std::vector<State> states_;                       // by region
  std::vector<std::vector<CompressedRef*>> slots_;  // by region: those that refer into it
  std::vector<size_t> order_;
  size_t evacuated_ = 0;  // of order_
  AddressRange unsearched_{};
  ChangedCards changed_;
  CardScanner cards_;
  AddressRange buffer_{};  // for the copies
};

}  // namespace gc
