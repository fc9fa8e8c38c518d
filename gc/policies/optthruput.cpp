// One space that is marked, swept and sometimes compacted. It needs no barrier.
#include "gc/policies/old_generation.h"
#include "gc/policies/policies.h"

namespace gc {
namespace {

class OptThruput final : public Policy {
 public:
  OptThruput(const Settings& chosen, Client& client)
      : Policy(chosen, client, kNoBarriers),
        old_(heapRange(), chosen.initialBytes, settings(), client, pool(), bitmap(), false) {
    addSpace(old_.space());
  }

  TenureSpace* tenureSpace() override { return &old_.space(); }

 private:
  Block take(const Request& request) override {
    TenureSpace& space = old_.space();
    return request.isForBuffer() ? space.takeBuffer(request.bytes, request.preferredBytes)
                                 : space.takeObject(request.bytes);
  }

  Block takeBeyondLimit(size_t bytes) override { return old_.space().takeObject(bytes, SIZE_MAX); }

  void collectGlobally(CollectionReason reason, const Request& request) override {
    const OldGeneration::Goal goal{.reason = reason, .wasFull = request.bytes != 0, .objectBytes = request.bytes};
    old_.markAndSweep(spaces(), globalScope(reason));
    old_.compactIfNeeded(goal, settings().maxBytes, pins());
    old_.resize(goal, settings().maxBytes);
  }

  [[nodiscard]] hooks::HeapOccupancy occupancy() const override {
    return {.tenureUsed = old_.space().used(), .tenureTotal = old_.space().capacity()};
  }

  OldGeneration old_;
};

}  // namespace

std::unique_ptr<Heap> createOptThruput(const Settings& settings, Client& client) {
  return std::make_unique<OptThruput>(settings, client);
}

}  // namespace gc
