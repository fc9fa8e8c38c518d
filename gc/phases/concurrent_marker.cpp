#include "gc/phases/concurrent_marker.h"

#include "port/time.h"

namespace gc {

void ConcurrentMarker::start(const TraceScope& scope) {
  begin(scope);
  hasPassedReferenceLimit_ = false;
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
      hasEndedPass_ = false;
      referencesFiltered_ = 0;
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
    Object* referent = readRacing(referentOf(references[referencesFiltered_])).get();
    if (referent != nullptr && (!isOld(referent) || survivorOf(referent) == nullptr)) {
      if (!isOld(referent) || referencesFiltered_ < referenceLimit_) {
        ++referencesFiltered_;
        continue;
      }
      keep(referent);
      hasPassedReferenceLimit_ = true;
    }
    references[referencesFiltered_] = references.back();
    references.pop_back();
  }
  return true;
}

bool ConcurrentMarker::runIncrement(std::span<Space* const> spaces, int64_t deadlineNanos) {
  for (const Space* space : spaces) {
    if (space != &tenure_) marks_.clear(space->extent());
  }
  while (changed_.count() != 0) cards_.add(changed_.takeSome());
  cards_.add(dirtyCards_.list(tenure_.extent()));
  besideProgram_ = nullptr;

  // Only a pause can scan the young objects, so they come first. That work is bounded by the size of the nursery.
  reach_ = {.deferredBelow = youngStart, .countedBelow = youngStart};
  deadlineNanos_ = INT64_MAX;
  keepRoots();
  drain(discovered());

  reach_.deferredBelow = 0;
  deadlineNanos_ = deadlineNanos;
  drainWithLoaders();
  deadlineNanos_ = INT64_MAX;
  if (!hasWork()) return true;

  pool_.stack(0).eraseIf([](WorkItem item) { return item.address() >= youngStart; });
  std::erase_if(discovered(), [](const Object* reference) { return !isOld(reference); });
  hasEndedPass_ = false;
  referencesFiltered_ = 0;
  if (scope().unloadsClasses) client().suspendMarking();
  return false;
}

hooks::ObjectVolume ConcurrentMarker::complete() {
  hasEndedPass_ = false;
  referencesFiltered_ = 0;
  return finishMarking(port::monotonicNanos());
}

void ConcurrentMarker::abandon() {
  pool_.stack(0).eraseIf([](WorkItem /*item*/) { return true; });
  cards_.clear();
  changed_.clear();
  forgetFindings();
  marked_ = {};
  cardsScanned_ = 0;
  hasEndedPass_ = false;
  referencesFiltered_ = 0;
  client().abandonMarking();
}

}  // namespace gc
