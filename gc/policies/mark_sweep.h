// Policies with one space, which is marked, swept and sometimes compacted.
#pragma once

#include "gc/policies/old_generation.h"

namespace gc {

// With no barriers, this is -Xgcpolicy:optthruput.
class MarkSweep : public Policy {
 public:
  MarkSweep(const Settings& chosen, Client& client, const Barriers& barriers);

  [[nodiscard]] hooks::HeapOccupancy occupancy() const final;

 protected:
  Block take(const Request& request) override;
  Block takeBeyondLimit(size_t bytes) final { return space().takeObject(bytes, SIZE_MAX); }
  void collectGlobally(CollectionReason reason, const Request& request) override;
  // Runs in a global collection, between the sweep and any compaction.
  virtual void afterSweep() {}

  [[nodiscard]] OldGeneration& old() { return old_; }
  [[nodiscard]] TenureSpace& space() { return old_.space(); }
  [[nodiscard]] const TenureSpace& space() const { return old_.space(); }

 private:
  OldGeneration old_;
};

// Adds cheaper collections between the global ones. The objects that are new since the last collection lie in the holes
// between the older ones, and so take the place of a nursery.
class GenerationalMarkSweep : public MarkSweep {
 public:
  using MarkSweep::MarkSweep;

 protected:
  // Leaves the bitmap showing the objects that are to be kept. At the start it shows those of the last collection.
  virtual void collectNewObjects() = 0;
  void collectGlobally(CollectionReason reason, const Request& request) override;
  bool collectNursery() override;

 private:
  Block take(const Request& request) final;
  [[nodiscard]] bool belongsInNursery(const Request& /*request*/) const final { return true; }

  std::atomic<size_t> newBytes_ = 0;
  bool isNearlyFull_ = false;
};

}  // namespace gc
