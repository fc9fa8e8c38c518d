#include "gc/policies/nursery_tuning.h"

#include "options/option.h"
#include "options/parsing.h"
#include "port/time.h"

namespace gc {
namespace {

VM_OPTION options::Option<unsigned> kTenureAge{"-Xgc",
                                               "scvTenureAge=<N>",
                                               6,
                                               "the most scavenges that an object survives in the nursery",
                                               {.least = 1, .most = kMaxTenureAge}};
VM_OPTION options::Option<bool> kFixesTenureAge{"-Xgc", "scvNoAdaptiveTenure", "always promote at that age"};

constexpr unsigned kScavengesBetweenProbes = 14;  // before a lowered tenure age may rise again
// The fewest scavenges to observe before each kind of resizing.
constexpr unsigned kScavengesToGrow = 2;
constexpr unsigned kScavengesToShrink = 16;

// A rough cost model. Measured time cannot be split among these causes, and it swings with page faults and the
// machine's load.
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

// The pause goal may take the nursery below its default initial size, but not below one that was asked for.
size_t leastNurseryBytes(const Settings& settings) {
  const bool isGiven = settings.initialNurseryBytes == settings.maxNurseryBytes ||
                       settings.optionValues->lastUseOf(*options::findOption("-Xmns").option) != nullptr;
  return isGiven ? settings.initialNurseryBytes : settings.initialNurseryBytes / 4;
}

template <size_t kCount>
void addSample(std::array<double, kCount>& samples, double newest) {
  std::shift_left(samples.begin(), samples.end(), 1);
  samples.back() = newest;
}

template <size_t kCount>
double medianOf(std::array<double, kCount> samples) {
  std::ranges::sort(samples);
  return samples[kCount / 2];
}

}  // namespace

NurseryTuner::NurseryTuner(const Settings& settings)
    : adaptsAge_(!settings[kFixesTenureAge]),
      oldestAge_(settings[kTenureAge]),
      age_(oldestAge_),
      goal_(settings),
      initialBytes_(settings.initialNurseryBytes),
      leastBytes_(leastNurseryBytes(settings)),
      mostBytes_(settings.maxNurseryBytes),
      wantedBytes_(initialBytes_),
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
  // Volumes below the survivor space's capacity divided by these are too small to act on.
  constexpr size_t kCapacityPerLeastSample = 32;
  constexpr size_t kCapacityPerLeastFreshSurvivors = 8;
  // Copying objects within the nursery pays only if a good part of them then die there. Find the first age at which
  // under a third died, promote at that age for a while, and then try a higher age again.
  for (unsigned age = 0; age < age_; ++age) {
    if (kept_[age] < survivorCapacity / kCapacityPerLeastSample || copied[age + 1] < kept_[age] - kept_[age] / 3)
      continue;
    // A tenure age of 0 also promotes new objects that are about to die, so it must save a lot of copying.
    if (age == 0 && copied[0] < survivorCapacity / kCapacityPerLeastFreshSurvivors) continue;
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

// However long the roots take, tracing gets some time, or the nursery would shrink to nothing for no gain.
double NurseryTuner::nanosForTracing(int64_t shareNanos) const {
  constexpr double kLeastPart = 0.25;
  const auto share = static_cast<double>(shareNanos);
  return std::max(share - medianOf(rootNanos_), share * kLeastPart);
}

// Only the time in tracing shrinks with the nursery. It is judged by the model, at the median speed that the last few
// large scavenges reached. So more survivors count at once, and a scavenge that the machine has delayed does not count.
bool NurseryTuner::keepToPauseGoal(const ScavengeResult& result, double modelNanos) {
  constexpr double kLeastModelNanos = 500'000;
  constexpr double kDecay = 0.95;
  if (modelNanos >= kLeastModelNanos) addSample(timesModel_, static_cast<double>(result.tracingNanos) / modelNanos);
  addSample(rootNanos_, static_cast<double>(result.report.nanos - result.tracingNanos));
  const double tracing = modelNanos * medianOf(timesModel_);
  worstTracingNanos_ = std::max(tracing, worstTracingNanos_ * kDecay);
  if (tracing <= nanosForTracing(goal_.tolerableNanos()) || wantedBytes_ <= leastBytes_) return false;
  const double share = nanosForTracing(goal_.scavengeNanos()) / tracing;
  wantedBytes_ = std::max(static_cast<size_t>(static_cast<double>(wantedBytes_) * share), leastBytes_);
  worstTracingNanos_ *= share;
  reasonToShrink_ = "scavenges exceed the pause goal";
  return true;
}

// A larger nursery makes scavenges rarer. That saves their fixed costs (roots and cards), and the copying of objects
// that were about to die. Long-lived objects are copied however large the nursery is, so they are no reason to grow it.
void NurseryTuner::observeCost(const ScavengeResult& result, size_t edenBytes, int64_t nowNanos) {
  const hooks::ScavengeEnded& report = result.report;
  const double cards = static_cast<double>(report.dirtyCards) * kNanosPerDirtyCard;
  const double copying = static_cast<double>(report.survived.objects + report.promoted.objects) * kNanosPerObject +
                         static_cast<double>(report.survived.bytes + report.promoted.bytes) * kNanosPerByte;
  // Where most of eden survives, its objects are what dirtied the cards, and a larger eden would dirty more.
  const double survival = std::min(static_cast<double>(result.copied[0]) / static_cast<double>(edenBytes), 1.0);
  avoidableNanos_ += static_cast<double>(report.nanos - result.tracingNanos) +
                     std::min(static_cast<double>(result.tracingNanos), cards * (1 - survival) + copying * mortality_);
  elapsedNanos_ += static_cast<double>(nowNanos - std::exchange(lastEndNanos_, nowNanos));
  if (keepToPauseGoal(result, cards + copying)) return forgetCosts();
  if (++scavenges_ < kScavengesToGrow) return;

  // Halving the nursery about doubles the share, which must then still be well below the threshold for growing.
  constexpr double kShrinkMargin = 4;
  const double share = avoidableNanos_ / elapsedNanos_;
  const bool canDouble = 2 * worstTracingNanos_ <= nanosForTracing(goal_.scavengeNanos());
  if (canDouble && (share > tolerableShare(wantedBytes_) || wantedBytes_ < initialBytes_)) {
    if (wantedBytes_ < mostBytes_) worstTracingNanos_ *= 2;
    wantedBytes_ = std::min(2 * wantedBytes_, wantedBytes_ < initialBytes_ ? initialBytes_ : mostBytes_);
  } else if (scavenges_ < kScavengesToShrink) {
    return;
  } else if (share < tolerableShare(wantedBytes_ / 2) / kShrinkMargin && wantedBytes_ > initialBytes_) {
    wantedBytes_ = std::max(wantedBytes_ / 2, initialBytes_);
    reasonToShrink_ = "insufficient time being spent scavenging";
  }
  forgetCosts();
}

void NurseryTuner::forgetCosts() {
  scavenges_ = 0;
  avoidableNanos_ = elapsedNanos_ = 0;
}

void NurseryTuner::observeGlobalCollection(int64_t nowNanos) {
  kept_ = {};
  lastEndNanos_ = nowNanos;
}

}  // namespace gc
