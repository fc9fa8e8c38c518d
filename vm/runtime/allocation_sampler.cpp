// The thread's allocation buffer is cut short at the next byte to sample. The allocation that crosses that byte takes
// the slow path, so the fast path needs no test of its own. The distances between samples are exponentially distributed
// (a Poisson process), so every byte has the same chance even if the program allocates in a regular pattern.
#include "vm/runtime/allocation_sampler.h"

#include <atomic>
#include <cmath>
#include <random>
#include <utility>

#include "gc/alignment.h"
#include "hooks/allocation_events.h"
#include "hooks/hooks.h"
#include "vm/runtime/allocation_reports.h"

namespace vm {
namespace {

// Keeps a distance within the range of an integer.
constexpr double kLongestDistance = 0x1p60;

constinit std::atomic<uint64_t> meanInterval = uint64_t{512} << 10;

uint64_t drawDistance(const Thread& thread, double mean) {
  thread_local std::minstd_rand random(thread.identity.osId);
  const double distance = std::min(std::exponential_distribution()(random) * mean, kLongestDistance);
  return static_cast<uint64_t>(distance) & -gc::objectAlignment;
}

}  // namespace

void setAllocationInterval(uint64_t bytes) { meanInterval = bytes; }

bool sampleAllocation(Thread& thread, const Class& type, size_t bytes) {
  if (!hooks::Hooks::isHooked<hooks::AllocationSampled>() && allocationReports.ofSamples == nullptr) [[likely]] {
    thread.sampling.nextSampledByte = 0;
    return false;
  }
  const auto mean = static_cast<double>(meanInterval);
  const uint64_t allocated = thread.allocatedBytes - (thread.end - thread.top);
  static constinit thread_local double lastMean = 0;
  if (std::exchange(lastMean, mean) != mean || thread.sampling.nextSampledByte == 0)
    thread.sampling.nextSampledByte = allocated - bytes + drawDistance(thread, mean);
  const bool isSample = allocated > thread.sampling.nextSampledByte;
  if (isSample) {
    thread.sampling.nextSampledByte = allocated + drawDistance(thread, mean);
    const auto size = static_cast<double>(bytes);
    // An object of this size is sampled with probability 1 - e^(-size/mean). Dividing by that gives an unbiased
    // estimate of the bytes that the sample represents.
    const double chance = mean == 0 ? 1 : -std::expm1(-size / mean);
    hooks::Hooks::fire(hooks::AllocationSampled{&thread, &type, bytes, static_cast<uint64_t>(size / chance)});
  }
  thread.shortenTo(thread.sampling.nextSampledByte - allocated);
  return isSample;
}

}  // namespace vm
