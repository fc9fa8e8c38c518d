#include "gc/policies/nursery_tuning.h"

#include <numeric>

#include "port/time.h"

namespace gc {
namespace {

constexpr unsigned kDefaultTenureAge = 6;
constexpr unsigned kEagerScavenges = 14;

// The share of the time that scavenges may take before the nursery doubles. A larger nursery costs more memory and no
// longer fits in the cache, so it has to promise more.
double tolerableShare(size_t nurseryBytes) {
  if (nurseryBytes <= 12 * kMiB) return 0.015;
  if (nurseryBytes <= 24 * kMiB) return 0.03;
  return nurseryBytes <= 48 * kMiB ? 0.06 : 0.12;
}

}  // namespace

NurserySizer::NurserySizer(const Settings& settings)
    : leastBytes_(settings.initialNurseryBytes),
      mostBytes_(settings.maxNurseryBytes),
      wantedBytes_(leastBytes_),
      lastEndNanos_(port::monotonicNanos()) {}

void NurserySizer::observe(const ScavengeResult& result, size_t edenBytes, int64_t nowNanos) {
  constexpr unsigned kScavengesToGrow = 2;
  constexpr unsigned kScavengesToShrink = 16;
  constexpr size_t kLargestForLongLivedObjects = 24 * kMiB;
  ++scavenges_;
  scavengeNanos_ += result.report.nanos;
  elapsedNanos_ += nowNanos - std::exchange(lastEndNanos_, nowNanos);
  if (scavenges_ < kScavengesToGrow) return;

  const double share = static_cast<double>(scavengeNanos_) / static_cast<double>(elapsedNanos_);
  // When most new objects survive, a larger nursery copies just as many, in longer pauses.
  const bool growthHelps = result.copied[0] < edenBytes / 2 || wantedBytes_ < kLargestForLongLivedObjects;
  if (share > tolerableShare(wantedBytes_) && growthHelps) {
    wantedBytes_ = std::min(2 * wantedBytes_, mostBytes_);
  } else if (scavenges_ < kScavengesToShrink) {
    return;
  } else if (share < tolerableShare(wantedBytes_ / 2) / 4) {
    wantedBytes_ = std::max(wantedBytes_ / 2, leastBytes_);
  }
  scavenges_ = 0;
  scavengeNanos_ = elapsedNanos_ = 0;
}

TenureAgeChooser::TenureAgeChooser(const Settings& settings)
    : adaptive_(settings.adaptiveTenure),
      oldestAge_(settings.tenureAge != 0 ? settings.tenureAge : kDefaultTenureAge),
      age_(oldestAge_) {}

void TenureAgeChooser::observe(const ScavengeResult& result, size_t survivorCapacity) {
  if (!adaptive_) return;
  const uint64_t keptBefore = std::exchange(lastSurvivedBytes_, result.report.survived.bytes);
  if (eagerScavengesLeft_ != 0) {
    if (--eagerScavengesLeft_ == 0) age_ = 1;
    return;
  }

  // Keeping objects in the nursery pays only if many of them die there. If few did, promote sooner; if there were also
  // many of them, promote at once for a while, and then look again.
  const uint64_t survivedAgain = std::accumulate(result.copied.begin() + 1, result.copied.end(), uint64_t{0});
  if (keptBefore > survivorCapacity / 32 && survivedAgain > keptBefore - keptBefore / 5) {
    const bool eager = result.copied[0] > survivorCapacity / 8;
    age_ = eager ? 0 : 1;
    eagerScavengesLeft_ = eager ? kEagerScavenges : 0;
    return;
  }

  // Otherwise, the greatest age whose survivors fill no more than half of the survivor space.
  unsigned fitting = 1;
  for (uint64_t bytes = result.copied[0] + result.copied[1]; fitting < oldestAge_ && bytes <= survivorCapacity / 2;) {
    bytes += result.copied[++fitting];
  }
  age_ = std::min(fitting, age_ + 1);
}

}  // namespace gc
