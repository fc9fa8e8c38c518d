// Chooses the policy and the alignment of objects, fills in the default sizes, and refuses sizes that cannot be.
#define GC_CREATES_HEAP  // see gc/alignment.h
#include "gc/policies/create_heap.h"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "gc/card_table.h"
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
constexpr size_t kLargestHeapBytes = 120 * kGiB;
constexpr size_t kSmallestNurseryBytes = 64 * kKiB;
constexpr size_t kDefaultInitialTenureBytes = 12 * kMiB;
constexpr size_t kDefaultInitialNurseryBytes = 6 * kMiB;
constexpr size_t kDefaultMaxNurseryBytes = 192 * kMiB;
constexpr unsigned kMostThreads = 256;

// The largest -Xmx that fits in a range of addresses. What is left is for the default nursery, and for going beyond the
// limit.
size_t nearlyAllOf(AddressRange range) { return range.size() - kGiB; }
size_t nearlyHalfOf(AddressRange range) { return range.size() / 2 - 2 * kGiB; }

struct PolicyRow {
  std::string_view name;
  std::unique_ptr<Heap> (*create)(const Settings&, Client&);
  size_t (*largestHeapIn)(AddressRange);
  bool hasNursery;

  [[nodiscard]] size_t largestHeapFor(size_t alignment) const {
    return std::min(largestHeapIn(heapRangeFor(alignment)), kLargestHeapBytes);
  }
};

constexpr std::array kPolicies = {
    PolicyRow{"gencon", createGencon, nearlyAllOf, true},
    PolicyRow{"optthruput", createOptThruput, nearlyAllOf, false},
    PolicyRow{"nogc", createNoGc, nearlyAllOf, false},
    PolicyRow{"semispace", createSemispace, nearlyHalfOf, false},
    PolicyRow{"immix", createImmix, nearlyAllOf, false},
    PolicyRow{"refcount", createRefCount, nearlyAllOf, false},
    PolicyRow{"counting", createCounting, nearlyAllOf, true},
};

std::string sizeText(size_t bytes) {
  if (bytes % kGiB == 0) return fmt::format("{} GiB", bytes / kGiB);
  if (bytes % kMiB == 0) return fmt::format("{} MiB", bytes / kMiB);
  return bytes % kKiB == 0 ? fmt::format("{} KiB", bytes / kKiB) : fmt::format("{} bytes", bytes);
}

size_t askedNurseryBytes(const Settings& settings) {
  return std::min(std::max(settings.initialNurseryBytes, settings.maxNurseryBytes), kLargestHeapBytes);
}

// The largest -Xmx that leaves room for the addresses that the nursery reserves. Zero if there is none.
size_t reachOf(size_t alignment, size_t nurseryBytes, const PolicyRow& policy) {
  const size_t largest = policy.largestHeapFor(alignment);
  if (!policy.hasNursery || nurseryBytes == 0) return largest;
  const size_t left = subtractOrZero(heapRangeFor(alignment).size(), genconOverheadBytes(nurseryBytes));
  return std::min(largest, port::alignDown(left, kMiB));
}

// What a larger maximum is cut to. That is never less than the nursery: chooseNursery refuses one that is so large.
size_t largestHeapFor(size_t alignment, size_t nurseryBytes, const PolicyRow& policy) {
  const size_t reach = reachOf(alignment, nurseryBytes, policy);
  return reach < nurseryBytes ? policy.largestHeapFor(alignment) : reach;
}

// Wider objects cost memory and time, so only a size that the user has asked for may need a wider alignment.
size_t defaultMaximum(const Settings& settings, const DefaultSizes& byDefault, const PolicyRow& policy) {
  const size_t nursery = askedNurseryBytes(settings);
  const size_t alignment = std::max<size_t>(settings.objectAlignment, kNarrowAlignment);
  const size_t largest = largestHeapFor(alignment, nursery, policy);
  const size_t share = port::alignDown(byDefault.maxBytes, kMiB);
  return std::max(
      {byDefault.isMaxAskedFor ? share : std::min(share, largest), std::min(2 * nursery, largest), kSmallestHeapBytes});
}

Problem checkAlignment(Settings& settings) {
  unsigned& alignment = settings.objectAlignment;
  if (alignment != 0 && !std::has_single_bit(alignment))
    return fmt::format("the alignment of objects (-XX:ObjectAlignmentInBytes, {}) is not a power of two", alignment);
  if (alignment > kWidestAlignment) {
    port::warn(fmt::format("the alignment of objects is cut from {} to {} bytes", alignment, kWidestAlignment));
    alignment = kWidestAlignment;
  }
  return {};
}

// Chooses the narrowest alignment that reaches the whole heap, unless one is given, and cuts a heap that is too large.
void fitToReferences(Settings& settings, const PolicyRow& policy) {
  const size_t nursery = std::min(askedNurseryBytes(settings), settings.maxBytes);
  unsigned& alignment = settings.objectAlignment;
  if (alignment == 0) {
    alignment = kNarrowAlignment;
    while (alignment < kWidestAlignment && settings.maxBytes > reachOf(alignment, nursery, policy)) alignment *= 2;
  }
  const size_t largest = largestHeapFor(alignment, nursery, policy);
  if (settings.maxBytes > largest) {
    port::warn(fmt::format("the maximum heap is cut from {} to {}, the most that 32-bit references reach with {}{}",
                           sizeText(settings.maxBytes), sizeText(largest),
                           largest == policy.largestHeapFor(alignment) ? policy.name : "this nursery",
                           alignment < kWidestAlignment ? " and this -XX:ObjectAlignmentInBytes" : ""));
  }
  settings.maxBytes = port::alignUp(std::min(settings.maxBytes, largest), port::kPageSize);
}

Problem chooseMaximum(Settings& settings, const PolicyRow& policy) {
  const DefaultSizes byDefault = defaultSizesFor(settings);
  const size_t givenInitial = std::max(settings.initialBytes, byDefault.leastInitialBytes);
  if (settings.maxBytes == 0) settings.maxBytes = std::max(defaultMaximum(settings, byDefault, policy), givenInitial);
  if (settings.maxBytes < kSmallestHeapBytes) {
    return fmt::format("the maximum heap (-Xmx, {}) is too small; the least is {}", sizeText(settings.maxBytes),
                       sizeText(kSmallestHeapBytes));
  }
  if (givenInitial > settings.maxBytes) {
    return fmt::format("the initial heap (-Xms, {}) is larger than the maximum (-Xmx, {})", sizeText(givenInitial),
                       sizeText(settings.maxBytes));
  }
  fitToReferences(settings, policy);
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
  if (settings.maxBytes + genconOverheadBytes(most) > heapRangeFor(settings.objectAlignment).size()) {
    return fmt::format(
        "a nursery (-Xmn) of {} is too large for a heap (-Xmx) of {}: 32-bit references cannot reach both",
        sizeText(most), sizeText(settings.maxBytes));
  }
  return {};
}

Problem complete(Settings& settings, const PolicyRow& policy) {
  if (Problem problem = checkAlignment(settings)) return problem;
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
Problem mapCardTable(AddressRange range) {
  if (port::reserveAt(range.start, range.size(), port::Access::None, port::MemoryCategory::Collector) != nullptr)
    return {};
  return fmt::format("cannot map {} at {:#x} for the card table: {}", sizeText(range.size()), range.start,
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
  if (Problem problem = mapCardTable(cardTableFor(chosen.objectAlignment))) return problem;
  setObjectAlignment(chosen.objectAlignment);

  std::unique_ptr<Heap> heap = policy->create(chosen, client);
  static_cast<Policy&>(*heap).touchPagesIfAsked();
  hooks::Hooks::fire(hooks::HeapCreated{chosen.policy.c_str(), chosen.initialBytes, chosen.maxBytes, chosen.threads});
  return heap;
}

}  // namespace gc
