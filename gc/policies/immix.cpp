// Sticky Immix (Blackburn and McKinley, PLDI 2008), made from the shared parts. docs/gc-kit.md walks through it.
//
// Immix allocates by bumping a pointer through the free lines between live objects, marks objects in place, and moves
// them only out of regions that have become sparse. Here a line is a card. "Sticky" makes it generational: mark bits
// stay set from one collection to the next, so a marked object is old, and a minor collection stops wherever it meets
// one.
#include "gc/phases/dirty_cards.h"
#include "gc/phases/evacuator.h"
#include "gc/policies/mark_sweep.h"
#include "gc/policies/policies.h"
#include "options/option.h"

namespace gc {
namespace {

VM_OPTION options::Option<uint32_t> kWastePercent{
    "-Xgc",
    "immixWaste=<PERCENT>",
    10,
    "the share of immix's heap in unusable holes at which it evacuates sparse regions",
    {.most = 100}};

class StickyImmix final : public GenerationalMarkSweep {
 public:
  StickyImmix(const Settings& chosen, Client& client)
      : GenerationalMarkSweep(chosen, client, kCardBarriers),
        dirtyCards_(pool().workers()),
        evacuator_(client, space(), regions_) {
    // A young object may lie anywhere, so the client must show every root to a minor collection.
    youngStart = heapRange().start;
    old().marker().countLiveBytesIn(&regions_);
  }

 private:
  [[nodiscard]] bool isYoung(const Object* object) const override { return space().isNew(object); }

  // Every survivor is marked, and so old. No slot then refers to a young object, and every card can be clean.
  void collectNewObjects() override {
    old().marker().markMore(dirtyCards_.take(space().extent()), TraceScope::ofNursery());
  }

  void collectGlobally(CollectionReason reason, const Request& request) override {
    regions_.reset(space().extent());
    GenerationalMarkSweep::collectGlobally(reason, request);
    dirtyCards_.take(space().extent());
  }

  void afterSweep() override {
    const size_t waste = old().waste(old().liveBytes(), false).holeBytes;
    if (settings().compaction == Compaction::Never ||
        waste * 100 <= space().extent().size() * settings()[kWastePercent])
      return;
    if (evacuator_.evacuateAtOnce(spaces(), pins(), settings().maxBytes)) old().sweep();
  }

  DirtyCards dirtyCards_;
  Regions regions_;
  Evacuator evacuator_;
};

}  // namespace

std::unique_ptr<Heap> createImmix(const Settings& settings, Client& client) {
  return std::make_unique<StickyImmix>(settings, client);
}

}  // namespace gc
