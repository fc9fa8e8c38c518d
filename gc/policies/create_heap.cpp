// Chooses the policy, fills in the default sizes, and refuses sizes that cannot be.
#include "gc/policies/create_heap.h"

#include <fmt/core.h>

#include <array>

#include "gc/object_model.h"
#include "gc/policies/default_sizes.h"
#include "gc/policies/policies.h"
#include "gc/policies/policy.h"
#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "port/file.h"
#include "port/limits.h"
#include "port/memory.h"
#include "port/system.h"
#include "port/virtual_memory.h"

namespace gc {
namespace {

constexpr size_t kGiB = 1024 * kMiB;
constexpr size_t kSmallestHeapBytes = kMiB;
constexpr size_t kSmallestNurseryBytes = 64 * kKiB;
constexpr size_t kDefaultInitialTenureBytes = 12 * kMiB;
constexpr size_t kDefaultInitialNurseryBytes = 6 * kMiB;
constexpr size_t kDefaultMaxNurseryBytes = 192 * kMiB;
constexpr unsigned kMostThreads = 256;

struct PolicyRow {
  std::string_view name;
  std::unique_ptr<Heap> (*create)(const Settings&, Client&);
  size_t largestHeapBytes;
  bool hasNursery;
};

constexpr std::array kPolicies = {
    PolicyRow{"gencon", createGencon, 27 * kGiB, true},     PolicyRow{"optthruput", createOptThruput, 27 * kGiB, false},
    PolicyRow{"nogc", createNoGc, 27 * kGiB, false},        PolicyRow{"semispace", createSemispace, 12 * kGiB, false},
    PolicyRow{"counting", createCounting, 27 * kGiB, true},
};

std::string sizeText(size_t bytes) {
  if (bytes % kGiB == 0) return fmt::format("{} GiB", bytes / kGiB);
  if (bytes % kMiB == 0) return fmt::format("{} MiB", bytes / kMiB);
  return bytes % kKiB == 0 ? fmt::format("{} KiB", bytes / kKiB) : fmt::format("{} bytes", bytes);
}

// 32-bit references must reach both tenure and the addresses that a large nursery reserves.
size_t largestHeapFor(const Settings& settings, const PolicyRow& policy) {
  constexpr size_t kLargestNurseryAllowedFor = 8 * kGiB;
  const size_t nursery = policy.hasNursery ? std::max(settings.initialNurseryBytes, settings.maxNurseryBytes) : 0;
  if (nursery == 0 || nursery > kLargestNurseryAllowedFor) return policy.largestHeapBytes;
  return std::min(policy.largestHeapBytes,
                  port::alignDown(subtractOrZero(port::kHeapRange.size(), genconOverheadBytes(nursery)), kMiB));
}

Problem chooseMaximum(Settings& settings, const PolicyRow& policy) {
  const DefaultSizes byDefault = defaultSizesFor(settings);
  const size_t largest = largestHeapFor(settings, policy);
  const size_t givenInitial = std::max(settings.initialBytes, byDefault.leastInitialBytes);
  if (settings.maxBytes == 0) {
    const size_t forNursery =
        2 * std::min(std::max(settings.initialNurseryBytes, settings.maxNurseryBytes), port::kHeapRange.size());
    const size_t share = port::alignDown(byDefault.maxBytes, kMiB);
    settings.maxBytes = std::max({byDefault.isMaxAskedFor ? share : std::min(share, largest),
                                  std::min(forNursery, largest), kSmallestHeapBytes, givenInitial});
  }
  if (settings.maxBytes < kSmallestHeapBytes) {
    return fmt::format("the maximum heap (-Xmx, {}) is too small; the least is {}", sizeText(settings.maxBytes),
                       sizeText(kSmallestHeapBytes));
  }
  if (givenInitial > settings.maxBytes) {
    return fmt::format("the initial heap (-Xms, {}) is larger than the maximum (-Xmx, {})", sizeText(givenInitial),
                       sizeText(settings.maxBytes));
  }
  if (settings.maxBytes > largest) {
    port::warn(fmt::format("the maximum heap is cut from {} to {}, the most that 32-bit references reach with {}",
                           sizeText(settings.maxBytes), sizeText(largest),
                           largest == policy.largestHeapBytes ? policy.name : "this nursery"));
  }
  settings.maxBytes = port::alignUp(std::min(settings.maxBytes, largest), port::kPageSize);
  const size_t initial = settings.initialBytes == 0 ? std::max(byDefault.initialBytes, givenInitial) : givenInitial;
  settings.initialBytes = std::min(initial, settings.maxBytes);
  return {};
}

Problem chooseNursery(Settings& settings) {
  size_t& initial = settings.initialNurseryBytes;
  size_t& most = settings.maxNurseryBytes;
  for (const size_t given : {initial, most}) {
    if (given != 0 && given < kSmallestNurseryBytes) {
      return fmt::format("the nursery (-Xmn, {}) is too small; the least is {}", sizeText(given),
                         sizeText(kSmallestNurseryBytes));
    }
  }
  if (most != 0 && initial > most) {
    port::warn(fmt::format("the largest nursery (-Xmnx, {}) is raised to the initial one (-Xmns, {})", sizeText(most),
                           sizeText(initial)));
    most = initial;
  }
  // Each of these divides -Xmx.
  constexpr size_t kHeapPerDefaultMaxNursery = 3;
  constexpr size_t kHeapPerDefaultInitialNursery = 4;
  constexpr size_t kHeapPerLeastTenure = 8;
  if (most == 0)
    most = std::max(initial, std::min(settings.maxBytes / kHeapPerDefaultMaxNursery, kDefaultMaxNurseryBytes));
  // As with `java`, a nursery that does not fit is cut down, not refused.
  most = port::alignDown(std::min(most, settings.maxBytes - settings.maxBytes / kHeapPerLeastTenure), port::kPageSize);
  if (initial == 0) initial = std::min(kDefaultInitialNurseryBytes, settings.maxBytes / kHeapPerDefaultInitialNursery);
  initial = port::alignDown(std::min(initial, most), port::kPageSize);
  if (settings.maxBytes + genconOverheadBytes(most) > port::kHeapRange.size()) {
    return fmt::format(
        "a nursery (-Xmn) of {} is too large for a heap (-Xmx) of {}: 32-bit references cannot reach both",
        sizeText(most), sizeText(settings.maxBytes));
  }
  return {};
}

Problem complete(Settings& settings, const PolicyRow& policy) {
  if (Problem problem = chooseMaximum(settings, policy)) return problem;
  if (!policy.hasNursery) {
    settings.initialNurseryBytes = settings.maxNurseryBytes = 0;
  } else if (Problem problem = chooseNursery(settings)) {
    return problem;
  }
  const size_t leastTenure = settings.initialBytes == 0 ? kDefaultInitialTenureBytes : kSmallestHeapBytes / 2;
  const size_t initial = std::max(settings.initialBytes, settings.initialNurseryBytes + leastTenure);
  settings.initialBytes = std::min(port::alignUp(initial, port::kPageSize), settings.maxBytes);

  settings.threads = std::min(settings.threads, kMostThreads);
  // On a large machine memory bandwidth runs out before the processors do, so only half of the further ones are used.
  constexpr unsigned kProcessorsFullyUsed = 8;
  const unsigned processors =
      std::min(settings.processors != 0 ? settings.processors : port::processorCount(), kMostThreads);
  if (settings.threads == 0)
    settings.threads = processors <= kProcessorsFullyUsed
                           ? processors
                           : kProcessorsFullyUsed + (processors - kProcessorsFullyUsed) / 2;
  return {};
}

// Each space commits its own cards, and the destructor of Policy unmaps the table.
Problem mapCardTable() {
  constexpr AddressRange kRange = port::kCardTableRange;
  if (port::reserveAt(kRange.start, kRange.size(), port::Access::None, port::MemoryCategory::Collector) != nullptr)
    return {};
  return fmt::format("cannot map {} at {:#x} for the card table: {}", sizeText(kRange.size()), kRange.start,
                     port::mappingErrorText());
}

Problem unknownPolicy(const std::string& name) {
  std::string known;
  for (const PolicyRow& policy : kPolicies) known += fmt::format("{}{}", known.empty() ? "" : ", ", policy.name);
  return fmt::format("-Xgcpolicy:{} names no policy; there are {}", name, known);
}

}  // namespace

OrProblem<std::unique_ptr<Heap>> createHeap(const Settings& settings, Client& client) {
  const port::MemoryScope memory(port::MemoryCategory::Collector);
  const auto* policy =
      std::find_if(kPolicies.begin(), kPolicies.end(), [&](auto& row) { return row.name == settings.policy; });
  if (policy == kPolicies.end()) return unknownPolicy(settings.policy);
  Settings chosen = settings;
  if (Problem problem = complete(chosen, *policy)) return problem;
  if (Problem problem = mapCardTable()) return problem;

  std::unique_ptr<Heap> heap = policy->create(chosen, client);
  static_cast<Policy&>(*heap).touchPagesIfAsked();
  hooks::Hooks::fire(hooks::HeapCreated{chosen.policy.c_str(), chosen.initialBytes, chosen.maxBytes, chosen.threads});
  return heap;
}

}  // namespace gc
