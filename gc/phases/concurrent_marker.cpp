#include "gc/phases/concurrent_marker.h"

#include "port/time.h"

namespace gc {

void ConcurrentMarker::start(const TraceScope& scope) {
  begin(scope);
  referencesLeft_ = 0;
  restartCatchingUp();
}

bool ConcurrentMarker::mustStop() const {
  return (besideProgram_ != nullptr && client().isAskedToStop(*besideProgram_)) ||
         (deadlineNanos_ != INT64_MAX && port::monotonicNanos() >= deadlineNanos_);
}

bool ConcurrentMarker::markBeside(const Mutator& self, unsigned mostWorkers, int64_t deadlineNanos) {
  reach_ = {.followedBelow = youngStart, .countedBelow = youngStart, .mostWorkers = mostWorkers};
  besideProgram_ = &self;
  deadlineNanos_ = deadlineNanos;
  while (!mustStop()) {
    if (hasWork()) {
      drain(discovered());
    } else if (!hasEndedPass_) {
      const std::span<const AddressRange> cards = changed_.takeSome();
      cards_.add(cards);
      hasEndedPass_ = cards.empty();
    } else if (!filterSomeReferences()) {
      restartCatchingUp();
      return true;
    }
  }
  return false;
}

// Drops discovered references whose referents have been marked since, so that the last pause need not look at them.
// False if none was left to look at.
bool ConcurrentMarker::filterSomeReferences() {
  constexpr unsigned kReferencesPerStep = 256;
  std::vector<Object*>& references = discovered();
  if (referencesFiltered_ == references.size()) return false;
  for (unsigned step = 0; step < kReferencesPerStep && referencesFiltered_ < references.size(); ++step) {
    Object* reference = references[referencesFiltered_];
    Object* referent = readRacing(referentOf(reference)).get();
    if (referent != nullptr && (!isOld(referent) || survivorOf(referent) == nullptr)) {
      // A soft reference no longer holds weakly if the program has used it since it was discovered.
      const bool isWeak = holdsWeakly(reference);
      if (!isOld(referent) || (isWeak && referencesFiltered_ < referenceLimit_)) {
        ++referencesFiltered_;
        continue;
      }
      keep(referent);
      referencesLeft_ += isWeak ? 1 : 0;
    }
    references[referencesFiltered_] = references.back();
    references.pop_back();
  }
  return true;
}

void ConcurrentMarker::restartCatchingUp() {
  hasEndedPass_ = false;
  referencesFiltered_ = 0;
}

ConcurrentMarker::Outcome ConcurrentMarker::runIncrement(std::span<Space* const> spaces,
                                                         const std::function<int64_t()>& deadlineNanos) {
  for (const Space* space : spaces) {
    if (space != &tenure_) marks_.clear(space->extent());
  }
  besideProgram_ = nullptr;

  // Only a pause can scan young objects, so old ones wait. The work for the roots is bounded by the size of the
  // nursery.
  reach_ = {.deferredBelow = youngStart, .countedBelow = youngStart};
  deadlineNanos_ = INT64_MAX;
  keepRoots();
  drain(discovered());

  while (changed_.count() != 0) cards_.add(changed_.takeSome());
  cards_.add(dirtyCards_.list(tenure_.extent()));
  deadlineNanos_ = deadlineNanos();
  drain(discovered());
  const bool hasCardsLeft = !cards_.isEmpty();

  // What a finalizer will need is marked like everything else, so that may go on beside the program too.
  reach_.deferredBelow = 0;
  do {
    drainWithLoaders();
  } while (!hasWork() && clearAndResurrect());
  deadlineNanos_ = INT64_MAX;
  if (!hasWork()) return Outcome::Complete;
  suspend();
  return hasCardsLeft ? Outcome::TooManyCards : Outcome::MoreToMark;
}

// Young objects are about to move, and the next increment finds them again.
void ConcurrentMarker::suspend() {
  pool_.stack(0).eraseIf([](WorkItem item) { return item.address() >= youngStart; });
  std::erase_if(discovered(), [](const Object* reference) { return !isOld(reference); });
  // A scavenge will report most of these cards again, and the table lists each only once.
  changed_.add(cards_.unscanned());
  cards_.clear();
  restartCatchingUp();
  if (scope().unloadsClasses) client().suspendMarking();
}

hooks::ObjectVolume ConcurrentMarker::complete() { return finishMarking(port::monotonicNanos()); }

void ConcurrentMarker::abandon() {
  pool_.stack(0).eraseIf([](WorkItem /*item*/) { return true; });
  cards_.clear();
  changed_.clear();
  forgetFindings();
  marked_ = {};
  cardsScanned_ = 0;
  client().abandonMarking();
}

}  // namespace gc
