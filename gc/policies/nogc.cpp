// Allocates until -Xmx is reached and never collects: the baseline against which a collector's cost is measured.
#include "gc/policies/policies.h"
#include "gc/policies/policy.h"
#include "gc/spaces/bump_space.h"

namespace gc {
namespace {

class NoGc final : public Policy {
 public:
  NoGc(const Settings& chosen, Client& client)
      : Policy(chosen, client, kNoBarriers), space_("heap", heapRange(), 0, bitmap()) {
    space_.setCapacity(chosen.maxBytes);
    addSpace(space_);
  }

 private:
  Block take(const Request& request) override { return space_.take(request.bytes, request.preferredBytes); }
  Block takeBeyondLimit(size_t bytes) override { return space_.takeBeyondCapacity(bytes); }
  [[nodiscard]] bool canCollect() const override { return false; }
  void collectGlobally(CollectionReason /*reason*/, const Request& /*request*/) override {}
  [[nodiscard]] hooks::HeapOccupancy occupancy() const override {
    return {.tenureUsed = space_.used(), .tenureTotal = space_.capacity()};
  }

  BumpSpace space_;
};

}  // namespace

std::unique_ptr<Heap> createNoGc(const Settings& settings, Client& client) {
  return std::make_unique<NoGc>(settings, client);
}

}  // namespace gc
