// Marking beside the program, by incremental update. It needs no barrier but the card mark.
//
// Between pauses the marker follows references from old objects to old objects only, because young ones move. Meanwhile
// the program may store a reference to an unmarked object into an object that has been scanned. That store dirties a
// card, so the invariant is:
//
//   Each slot of a scanned old object that refers to an unmarked or young object is in a card that will be scanned
//   again.
//
// Roots and young objects have no barrier. So the marking can end only in a pause that marks from all the roots and the
// dirty cards, through young objects too, and runs out of work: an increment. An increment that reaches its deadline
// first leaves the rest to the concurrent work, and a later increment tries again.
//
// Objects that enter tenure meanwhile start unmarked, so those that die before the marking finds them are freed at
// once.
#pragma once

#include <functional>

#include "gc/phases/changed_cards.h"
#include "gc/phases/dirty_cards.h"
#include "gc/phases/marker.h"

namespace gc {

class ConcurrentMarker final : public Marker {
 public:
  // The pool is this marker's own, since its stacks keep their work across scavenges.
  ConcurrentMarker(Client& client, WorkPool& pool, const TenureSpace& tenure, const ObjectBitmap& marks)
      : Marker(client, pool, tenure, marks), tenure_(tenure), dirtyCards_(pool.workers()) {}

  // With the world stopped, and no mark set in tenure. The first increment follows.
  void start(const TraceScope& scope);
  // With the world stopped: these cards were dirty, and have been cleaned.
  void rescanLater(std::span<const AddressRange> cards) { changed_.add(cards); }

  // Beside the program. Returns soon after the thread is asked to stop or the deadline passes. True if it has caught
  // up: it has looked at each changed card once more, and has nothing left to scan.
  bool markBeside(const Mutator& self, unsigned mostWorkers, int64_t deadlineNanos);
  enum class Outcome : uint8_t {
    Complete,  // `complete` must follow in this pause
    MoreToMark,
    TooManyCards,  // the dirty cards alone took all the time, and only a scavenge cleans them
  };
  // With the world stopped. The deadline is asked for once the roots are done.
  Outcome runIncrement(std::span<Space* const> spaces, const std::function<int64_t()>& deadlineNanos);
  // Processes references and unloads classes. Returns what is live in tenure.
  hooks::ObjectVolume complete();
  // With the world stopped.
  void abandon();

  // A pause can clear only so many references, so the marker keeps the referents of any more for the next collection.
  void setReferenceLimit(size_t count) { referenceLimit_ = count; }
  [[nodiscard]] size_t referencesLeft() const { return referencesLeft_; }

  [[nodiscard]] size_t markedBytes() const { return marked_.bytes; }
  [[nodiscard]] uint64_t cardsScanned() const { return cardsScanned_; }

 private:
  [[nodiscard]] bool mustStop() const override;
  [[nodiscard]] bool hasWork() const { return !pool_.stack(0).empty() || !cards_.isEmpty(); }
  bool filterSomeReferences();
  void suspend();
  void restartCatchingUp();

  const TenureSpace& tenure_;
  DirtyCards dirtyCards_;
  ChangedCards changed_;
  const Mutator* besideProgram_ = nullptr;  // null in a pause
  int64_t deadlineNanos_ = INT64_MAX;
  bool hasEndedPass_ = false;      // over the changed cards, since markBeside last caught up
  size_t referencesFiltered_ = 0;  // at the start of discovered()
  size_t referenceLimit_ = SIZE_MAX;
  size_t referencesLeft_ = 0;
};

}  // namespace gc
