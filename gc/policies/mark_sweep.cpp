#include "gc/policies/mark_sweep.h"

#include "gc/policies/policies.h"

namespace gc {

MarkSweep::MarkSweep(const Settings& chosen, Client& client, const Barriers& barriers)
    : Policy(chosen, client, barriers),
      old_(heapRange(), chosen.initialBytes, settings(), client, pool(), bitmap(),
           barriers.afterStore.kind == BarrierKind::MarkCard) {
  addSpace(old_.space());
}

Block MarkSweep::take(const Request& request) {
  return request.isForBuffer() ? space().takeBuffer(request.bytes, request.preferredBytes)
                               : space().takeObject(request.bytes);
}

void MarkSweep::collectGlobally(CollectionReason reason, const Request& request) {
  const OldGeneration::Goal goal{.reason = reason, .wasFull = request.bytes != 0, .objectBytes = request.bytes};
  old_.markAndSweep(spaces(), globalScope(reason));
  afterSweep();
  old_.compactIfNeeded(goal, settings().maxBytes, pins());
  old_.resize(goal, settings().maxBytes);
}

hooks::HeapOccupancy MarkSweep::occupancy() const {
  return {.tenureUsed = space().used(), .tenureTotal = space().capacity()};
}

// Each collection sweeps the whole space, so a larger space waits for more new objects.
Block GenerationalMarkSweep::take(const Request& request) {
  constexpr size_t kLeastNewBytes = 16 * kMiB;
  constexpr size_t kExtentPerNewByte = 8;
  if (newBytes_ > std::max(kLeastNewBytes, space().extent().size() / kExtentPerNewByte)) return {};
  const Block block = MarkSweep::take(request);
  newBytes_ += block.size();
  return block;
}

bool GenerationalMarkSweep::collectNursery() {
  if (isNearlyFull_) {
    hooks::Hooks::fire(hooks::ScavengeEscalated{"insufficient remaining tenure space"});
    return false;
  }
  const Cycle cycle(*this, hooks::CycleKind::Scavenge);
  space().unnoteNewObjects();
  collectNewObjects();
  old().sweep();
  newBytes_ = 0;
  isNearlyFull_ = space().free() < space().capacity() / 5;
  return true;
}

void GenerationalMarkSweep::collectGlobally(CollectionReason reason, const Request& request) {
  MarkSweep::collectGlobally(reason, request);
  newBytes_ = 0;
  isNearlyFull_ = space().free() < space().capacity() / 16;
}

std::unique_ptr<Heap> createOptThruput(const Settings& settings, Client& client) {
  return std::make_unique<MarkSweep>(settings, client, kNoBarriers);
}

}  // namespace gc
