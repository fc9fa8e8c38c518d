#include "gc/policies/nursery_tuning.h"

#include "options/option.h"
#include "port/time.h"

namespace gc {
namespace {

VM_OPTION options::Option<unsigned> kTenureAge{"-Xgc",
                                               "scvTenureAge=<N>",
                                               6,
                                               "the most scavenges that an object survives in the nursery",
                                               {.least = 1, .most = 14}};
VM_OPTION options::Option<bool> kFixesTenureAge{"-Xgc", "scvNoAdaptiveTenure", "always promote at that age"};

constexpr unsigned kScavengesBetweenProbes = 14;
constexpr unsigned kScavengesToGrow = 2;
constexpr unsigned kScavengesToShrink = 16;

// Rough costs. Measured time cannot be split among them, and swings with page faults and the machine's load.
constexpr double kNanosPerObject = 20;
constexpr double kNanosPerByte = 0.1;
constexpr double kNanosPerDirtyCard = 30;

// The share of the time that avoidable work may take before the nursery doubles. A larger nursery costs more memory and
// no longer fits in the cache, so it has to promise more.
double tolerableShare(size_t nurseryBytes) {
  if (nurseryBytes <= 12 * kMiB) return 0.02;
  if (nurseryBytes <= 24 * kMiB) return 0.05;
  return nurseryBytes <= 48 * kMiB ? 0.07 : 0.1;
}

}  // namespace

NurseryTuner::NurseryTuner(const Settings& settings)
    : adaptsAge_(!settings[kFixesTenureAge]),
      oldestAge_(settings[kTenureAge]),
      age_(oldestAge_),
      leastBytes_(settings.initialNurseryBytes),
      mostBytes_(settings.maxNurseryBytes),
      wantedBytes_(leastBytes_),
      lastEndNanos_(port::monotonicNanos()) {}

void NurseryTuner::observeAges(const ScavengeResult& result, size_t survivorCapacity) {
  const unsigned ageUsed = age_;
  if (kept_[0] != 0)
    mortality_ = std::max(1 - static_cast<double>(result.copied[1]) / static_cast<double>(kept_[0]), 0.0);
  if (adaptsAge_) chooseAge(result.copied, survivorCapacity);

  // What overflowed into tenure is taken to be a fair sample of each age.
  const uint64_t survived = result.report.survived.bytes;
  const double share =
      static_cast<double>(survived) / static_cast<double>(survived + result.report.survivorOverflow.bytes + 1);
  kept_ = {};
  for (unsigned age = 0; age < ageUsed; ++age)
    kept_[age] = static_cast<uint64_t>(static_cast<double>(result.copied[age]) * share);
}

void NurseryTuner::chooseAge(const BytesByAge& copied, size_t survivorCapacity) {
  // A copy within the nursery pays only if a good part of the objects then die there. At the first age where it did
  // not, promote for a while, and then look again.
  for (unsigned age = 0; age < age_; ++age) {
    if (kept_[age] < survivorCapacity / 32 || copied[age + 1] < kept_[age] - kept_[age] / 3) continue;
    if (age == 0 && copied[0] < survivorCapacity / 8) continue;  // too few to be worth tenuring fresh garbage for
    age_ = age;
    scavengesBeforeRaisingAge_ = kScavengesBetweenProbes;
    return;
  }
  if (scavengesBeforeRaisingAge_ != 0) {
    --scavengesBeforeRaisingAge_;
    return;
  }
  // Otherwise go up a step at a time, while the survivors fill no more than half of their space.
  unsigned fitting = 1;
  for (uint64_t bytes = copied[0] + copied[1]; fitting < oldestAge_ && bytes <= survivorCapacity / 2;)
    bytes += copied[++fitting];
  age_ = std::min(fitting, age_ + 1);
}

// Rarer scavenges would save the work that each does regardless, and the copying of objects that were about to die.
// Objects that live on are copied however large the nursery is, so they are no reason to grow it.
void NurseryTuner::observeCost(const ScavengeResult& result, int64_t nowNanos) {
  const hooks::ScavengeEnded& report = result.report;
  const double cards = static_cast<double>(report.dirtyCards) * kNanosPerDirtyCard;
  const double copying = static_cast<double>(report.survived.objects + report.promoted.objects) * kNanosPerObject +
                         static_cast<double>(report.survived.bytes + report.promoted.bytes) * kNanosPerByte;
  avoidableNanos_ += static_cast<double>(report.nanos - result.tracingNanos) +
                     std::min(static_cast<double>(result.tracingNanos), cards + copying * mortality_);
  elapsedNanos_ += static_cast<double>(nowNanos - std::exchange(lastEndNanos_, nowNanos));
  if (++scavenges_ < kScavengesToGrow) return;

  const double share = avoidableNanos_ / elapsedNanos_;
  if (share > tolerableShare(wantedBytes_)) {
    wantedBytes_ = std::min(2 * wantedBytes_, mostBytes_);
  } else if (scavenges_ < kScavengesToShrink) {
    return;
  } else if (share < tolerableShare(wantedBytes_ / 2) / 4) {
    wantedBytes_ = std::max(wantedBytes_ / 2, leastBytes_);
  }
  scavenges_ = 0;
  avoidableNanos_ = elapsedNanos_ = 0;
}

void NurseryTuner::observeGlobalCollection(int64_t nowNanos) {
  kept_ = {};
  lastEndNanos_ = nowNanos;
}

}  // namespace gc
