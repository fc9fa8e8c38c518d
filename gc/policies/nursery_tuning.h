// What gencon learns from each scavenge: how large the nursery should be, and at what age to promote.
#pragma once

#include "gc/phases/scavenger.h"
#include "gc/settings.h"

namespace gc {

class NurserySizer {
 public:
  explicit NurserySizer(const Settings& settings);

  [[nodiscard]] size_t wantedBytes() const { return wantedBytes_; }
  // For a scavenge of a full eden of `edenBytes`.
  void observe(const ScavengeResult& result, size_t edenBytes, int64_t nowNanos);
  // The time up to now says nothing about scavenges.
  void restartClock(int64_t nowNanos) { lastEndNanos_ = nowNanos; }

 private:
  size_t leastBytes_;
  size_t mostBytes_;
  size_t wantedBytes_;
  int64_t lastEndNanos_;
  // Since the size was last judged.
  unsigned scavenges_ = 0;
  int64_t scavengeNanos_ = 0;
  int64_t elapsedNanos_ = 0;
};

class TenureAgeChooser {
 public:
  explicit TenureAgeChooser(const Settings& settings);

  // Objects that have survived this many scavenges are promoted by the next.
  [[nodiscard]] unsigned age() const { return age_; }
  void observe(const ScavengeResult& result, size_t survivorCapacity);
  void nurseryWasEmptied() { lastSurvivedBytes_ = 0; }

 private:
  bool adaptive_;
  unsigned oldestAge_;
  unsigned age_;
  unsigned eagerScavengesLeft_ = 0;
  uint64_t lastSurvivedBytes_ = 0;
};

}  // namespace gc
