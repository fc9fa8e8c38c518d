// What gencon learns from each scavenge: at what age to promote, and how large the nursery should be.
#pragma once

#include "gc/phases/scavenger.h"
#include "gc/policies/pause_goal.h"
#include "gc/settings.h"

namespace gc {

class NurseryTuner {
 public:
  explicit NurseryTuner(const Settings& settings);

  // Objects that have survived this many scavenges are promoted by the next.
  [[nodiscard]] unsigned tenureAge() const { return age_; }
  [[nodiscard]] size_t wantedBytes() const { return wantedBytes_; }
  // For the log: why the size that is wanted last went down.
  [[nodiscard]] const char* reasonToShrink() const { return reasonToShrink_; }

  void observeAges(const ScavengeResult& result, size_t survivorCapacity);
  // Call this after observeAges, and only if eden was more than half full.
  void observeCost(const ScavengeResult& result, size_t edenBytes, int64_t nowNanos);
  void observeGlobalCollection(int64_t nowNanos);
  void observeIdleness() { wantedBytes_ = std::min(wantedBytes_, initialBytes_); }
  // The nursery need never be smaller than this for the sake of a pause.
  [[nodiscard]] size_t leastBytes() const { return leastBytes_; }

 private:
  // True if the scavenge was too long, and the nursery must shrink.
  bool keepToPauseGoal(const ScavengeResult& result, double modelNanos);
  // What the roots leave of this share of the pause goal.
  [[nodiscard]] double nanosForTracing(int64_t shareNanos) const;
  void forgetCosts();
  void chooseAge(const BytesByAge& copied, size_t survivorCapacity);

  bool adaptsAge_;
  unsigned oldestAge_;
  unsigned age_;
  unsigned scavengesBeforeRaisingAge_ = 0;
  BytesByAge kept_{};     // what the last scavenge left in the survivor space, by its age then
  double mortality_ = 0;  // the share of first-time survivors that die before the next scavenge, when last seen

  PauseGoal goal_;
  std::array<double, 5> timesModel_{1, 1, 1, 1, 1};  // what recent scavenges took, as multiples of the cost model
  std::array<double, 5> rootNanos_{};                // what they spent outside tracing
  double worstTracingNanos_ = 0;                     // of the recent scavenges, scaled to the wanted size
  size_t initialBytes_;
  size_t leastBytes_;
  size_t mostBytes_;
  size_t wantedBytes_;
  const char* reasonToShrink_ = "";
  int64_t lastEndNanos_;
  // Totals since the last decision about the nursery's size.
  unsigned scavenges_ = 0;
  double avoidableNanos_ = 0;
  double elapsedNanos_ = 0;
};

}  // namespace gc
