#include "gc/policies/default_sizes.h"

#include <algorithm>

#include "options/option.h"
#include "port/limits.h"
#include "port/system.h"

namespace gc {
namespace {

using options::Option;

// A quarter of a small machine is too little, so the heap may take a larger share there, up to this size.
constexpr size_t kSmallHeapBytes = size_t{126} << 20;

// clang-format off
VM_OPTION Option<size_t> kMemory{"-XX", "MaxRAM=<SIZE>", 0, "size the heap as if there were this much memory",
    {.defaultText = "that of the machine or container"}};
VM_OPTION Option<double> kMaxPercent{"-XX", "MaxRAMPercentage=<PERCENT>", 25,
    "without -Xmx, the largest heap as a share of that memory, but at least 126m", {.most = 100}};
VM_OPTION Option<double> kMinPercent{"-XX", "MinRAMPercentage=<PERCENT>", 50,
    "the share that counts instead if it comes to less than 126m", {.most = 100}};
VM_OPTION Option<double> kInitialPercent{"-XX", "InitialRAMPercentage=<PERCENT>", 0,
    "without -Xms, the initial heap as such a share", {.most = 100, .defaultText = "as for -Xms"}};
VM_OPTION Option<uint32_t> kMaxFraction{"-XX", "MaxRAMFraction=<N>", 4, "as a MaxRAMPercentage of 100/N", {.least = 1}};
VM_OPTION Option<uint32_t> kMinFraction{"-XX", "MinRAMFraction=<N>", 2, "as a MinRAMPercentage of 100/N", {.least = 1}};
VM_OPTION Option<uint32_t> kInitialFraction{"-XX", "InitialRAMFraction=<N>", 0, "as an InitialRAMPercentage of 100/N",
    {.least = 1, .defaultText = "as for -Xms"}};
VM_OPTION Option<size_t> kDefaultLimit{"-XX", "ErgoHeapSizeLimit=<SIZE>", 0,
    "without -Xmx, the most that those shares may come to", {.defaultText = "no limit"}};
VM_OPTION Option<size_t> kLeastHeap{"-XX", "MinHeapSize=<SIZE>", 0, "raise the initial heap to at least this",
    {.defaultText = "as for -Xms", .sameValueAs = "-Xms"}};
// clang-format on

// A heap that `ulimit` does not let fill would end the process in a collection, and not in an OutOfMemoryError. A third
// is left for the collector's copies and tables.
size_t largestHeapUnderLimits() {
  constexpr size_t kAddressesOutsideHeap = size_t{1} << 30;
  constexpr size_t kLeastBytes = size_t{16} << 20;
  size_t bytes = port::dataLimit().value_or(SIZE_MAX) / 2;
  if (const std::optional<size_t> addresses = port::addressSpaceLimit())
    bytes = std::min(bytes, (*addresses - std::min(*addresses, kAddressesOutsideHeap)) / 3 * 2);
  return std::max(bytes, kLeastBytes);
}

}  // namespace

DefaultSizes defaultSizesFor(const Settings& settings) {
  const auto isGiven = [&](const options::Declaration& option) {
    return settings.optionValues->lastUseOf(option) != nullptr;
  };
  const size_t memory = settings[kMemory] != 0 ? settings[kMemory] : port::physicalMemoryBytes();
  const auto share = [&](const Option<double>& percent, const Option<uint32_t>& fraction) {
    if (isGiven(fraction) && !isGiven(percent)) return memory / settings[fraction];
    return static_cast<size_t>(static_cast<long double>(memory) * settings[percent] / 100);
  };
  const size_t ofSmallMachine = share(kMinPercent, kMinFraction);
  size_t maxBytes =
      ofSmallMachine < kSmallHeapBytes ? ofSmallMachine : std::max(share(kMaxPercent, kMaxFraction), kSmallHeapBytes);
  if (settings[kDefaultLimit] != 0) maxBytes = std::min(maxBytes, settings[kDefaultLimit]);
  maxBytes = std::min(maxBytes, largestHeapUnderLimits());
  return {maxBytes, isGiven(kMemory) || isGiven(kMaxPercent) || isGiven(kMaxFraction),
          share(kInitialPercent, kInitialFraction), settings[kLeastHeap]};
}

void showChosenSizes(const Settings& chosen, options::Values& values) {
  values.edit<Settings>() = chosen;
  values.edit(kLeastHeap) = chosen.initialBytes;
  if (values[kMemory] == 0) values.edit(kMemory) = port::physicalMemoryBytes();
}

}  // namespace gc
