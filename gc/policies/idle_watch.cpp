#include "gc/policies/idle_watch.h"

#include "gc/object_model.h"
#include "options/option.h"
#include "port/sync.h"
#include "port/time.h"

namespace gc {
namespace {

VM_OPTION options::Option<uint32_t> kIdleSeconds{
    "-XX", "IdleTuningMinIdleWaitTime=<SECONDS>", 10,
    "give free memory back after this long without a collection, or never if it is 0"};

constexpr size_t kLeastHeapToWatch = 64 * kMiB;
constexpr int64_t kPeriodsBetweenRepeats = 30;
constexpr size_t kUsedPerLeastEntry = 16;

}  // namespace

IdleWatch::IdleWatch(const Settings& settings)
    : periodNanos_(settings[kIdleSeconds] * port::kNanosPerSecond),
      initialNurseryBytes_(settings.initialNurseryBytes) {}

bool IdleWatch::isWorthWatching(size_t heapBytes) const { return periodNanos_ != 0 && heapBytes >= kLeastHeapToWatch; }

int64_t IdleWatch::periodNanos() const { return periodNanos_ == 0 ? port::kForever : periodNanos_; }

// A process that stays nearly idle is not collected again and again. Its heap must have grown, or else a long time must
// have passed, in which the program may have dropped a cache.
bool IdleWatch::shouldCollect(const Reading& before, const Reading& now) const {
  const auto hasScavengedSince = [&](const Reading& then) {
    return now.statistics.scavenges.count != then.statistics.scavenges.count;
  };
  if (hasScavengedSince(before) || now.enteredBytes > before.enteredBytes + kMiB) return false;
  const uint64_t entered = now.enteredBytes - atLastCollection_.enteredBytes;
  if (entered == 0 && !hasScavengedSince(atLastCollection_)) return false;
  return entered > now.statistics.tenure.used / kUsedPerLeastEntry ||
         now.statistics.nursery.committed > initialNurseryBytes_ ||
         (port::monotonicNanos() - lastCollectionNanos_) / kPeriodsBetweenRepeats >= periodNanos_;
}

void IdleWatch::noteCollection(const Reading& now) {
  lastCollectionNanos_ = port::monotonicNanos();
  atLastCollection_ = now;
}

}  // namespace gc
