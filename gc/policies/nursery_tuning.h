// What gencon learns from each scavenge: at what age to promote, and how large the nursery should be.
#pragma once

#include "gc/phases/scavenger.h"
#include "gc/settings.h"

namespace gc {

class NurseryTuner {
 public:
  explicit NurseryTuner(const Settings& settings);

  // Objects that have survived this many scavenges are promoted by the next.
  [[nodiscard]] unsigned tenureAge() const { return age_; }
  [[nodiscard]] size_t wantedBytes() const { return wantedBytes_; }

  void observeAges(const ScavengeResult& result, size_t survivorCapacity);
  // Call this after observeAges, and only if eden was more than half full.
  void observeCost(const ScavengeResult& result, int64_t nowNanos);
  void observeGlobalCollection(int64_t nowNanos);

 private:
  void chooseAge(const BytesByAge& copied, size_t survivorCapacity);

  bool adaptsAge_;
  unsigned oldestAge_;
  unsigned age_;
  unsigned scavengesBeforeRaisingAge_ = 0;
  BytesByAge kept_{};     // what the last scavenge left in the survivor space, by its age then
  double mortality_ = 0;  // the share of first-time survivors that die before the next scavenge, when last seen

  size_t leastBytes_;
  size_t mostBytes_;
  size_t wantedBytes_;
  int64_t lastEndNanos_;
  // Totals since the last decision about the nursery's size.
  unsigned scavenges_ = 0;
  double avoidableNanos_ = 0;
  double elapsedNanos_ = 0;
};

}  // namespace gc
