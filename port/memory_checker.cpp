#include "port/memory_checker.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "port/check.h"
#include "port/native_stack.h"
#include "port/sync.h"

namespace port::memory_checker {
namespace {

constexpr size_t kTagBytes = 32;
constexpr uint8_t kTagFill = 0xB1;
constexpr uint8_t kFreedFill = 0xDD;
// The limits of the quarantine, in which freed blocks are kept before their memory is really freed.
constexpr size_t kKeptBlocks = 4096;
constexpr size_t kKeptBytes = size_t{16} << 20;
constexpr size_t kReportedSites = 40;

// The checker's own tables must not come from the allocator that it checks.
template <typename T>
struct Unchecked : std::allocator<T> {
  Unchecked() = default;
  template <typename Other>
  Unchecked(const Unchecked<Other>& /*other*/) {}

  T* allocate(size_t count) {
    void* memory = std::malloc(count * sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    if (memory == nullptr) exhausted("there is no native memory for the records of -Xcheck:memory");
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, size_t /*count*/) { std::free(static_cast<void*>(memory)); }
};

using CallChain = std::array<uintptr_t, 10>;
using SiteText = std::basic_string<char, std::char_traits<char>, Unchecked<char>>;

// Kept away from the block, where an overrun cannot reach it.
struct Record : Block {
  uint8_t* start;
  size_t frontBytes;
  CallChain callers;
  SiteText site;
  bool isFreed;
};

struct Registry {
  std::unordered_map<void*, Record, std::hash<void*>, std::equal_to<>, Unchecked<std::pair<void* const, Record>>>
      records;
  std::deque<void*, Unchecked<void*>> kept;  // freed, the oldest first
  size_t keptBytes = 0;
};

constinit Mutex registryLock{LockRank::MemoryChecker};

Registry& registry() VM_REQUIRES(registryLock) {
  static auto* const kRegistry = new (Unchecked<Registry>().allocate(1)) Registry;
  return *kRegistry;
}

bool isPlumbing(std::string_view function) {
  constexpr std::string_view kPrefixes[] = {"std::",
                                            "__gnu_cxx::",
                                            "fmt::",
                                            "operator new",
                                            "port::allocate",
                                            "port::reallocate",
                                            "port::memory_checker::",
                                            "port::captureNativeStack"};
  return std::any_of(kPrefixes, std::end(kPrefixes), [&](std::string_view each) { return function.starts_with(each); });
}

// The innermost caller that is neither an allocator nor a container.
std::string callSite(const CallChain& callers, const CodeNames& names) {
  std::string site = "an unknown place";
  for (uintptr_t address : callers) {
    if (address == 0) break;
    site = fmt::format("{} ({:#x})", names.describe(address - 1), address - 1);
    if (!isPlumbing(site)) break;
  }
  return site;
}

struct Damage {
  Record record;
  const char* what;
  std::optional<ptrdiff_t> offset;
};

// Call this without registryLock, since it allocates.
[[noreturn]] void report(const Damage& damage) {
  const Record& record = damage.record;
  const std::string site = record.site.empty() ? callSite(record.callers, CodeNames()) : std::string(record.site);
  fatal("-Xcheck:memory: the block of {} bytes at {} {}{}\n  its category is {}, and it was allocated by {}",
        record.bytes, static_cast<void*>(record.start), damage.what,
        damage.offset ? fmt::format(", at offset {}", *damage.offset) : "", nameOf(record.category), site);
}

std::optional<Damage> damageOf(const Record& record) {
  const auto search = [&](uint8_t* from, size_t bytes, uint8_t fill, const char* what) -> std::optional<Damage> {
    const uint8_t* found = std::find_if(from, from + bytes, [&](uint8_t byte) { return byte != fill; });
    if (found == from + bytes) return std::nullopt;
    return Damage{record, what, found - record.start};
  };
  if (auto damage = search(record.start - kTagBytes, kTagBytes, kTagFill, "was written before its start"))
    return damage;
  if (auto damage = search(record.start + record.bytes, kTagBytes, kTagFill, "was written past its end")) return damage;
  return search(record.start, record.isFreed ? record.bytes : 0, kFreedFill, "was written after it was freed");
}

// Puts a block in quarantine, and frees the oldest blocks there if that passes a limit.
std::optional<Damage> retire(Record& record) VM_REQUIRES(registryLock) {
  if (record.isFreed) return Damage{record, "was freed twice"};
  if (std::optional<Damage> damage = damageOf(record)) return damage;
  Registry& all = registry();
  record.isFreed = true;
  std::memset(record.start, kFreedFill, record.bytes);
  all.kept.push_back(record.start);
  all.keptBytes += record.bytes;
  while (all.kept.size() > kKeptBlocks || (all.keptBytes > kKeptBytes && all.kept.size() > 1)) {
    const auto oldest = all.records.extract(all.kept.front());
    all.kept.pop_front();
    all.keptBytes -= oldest.mapped().bytes;
    if (std::optional<Damage> damage = damageOf(oldest.mapped())) return damage;
    std::free(oldest.mapped().start - oldest.mapped().frontBytes);
  }
  return std::nullopt;
}

}  // namespace

void* allocate(size_t bytes, size_t alignment, MemoryCategory category) {
  const size_t frontBytes = std::max(alignment, kTagBytes);
  auto* memory =
      static_cast<uint8_t*>(bytes > PTRDIFF_MAX ? nullptr : memalign(alignment, frontBytes + bytes + kTagBytes));
  if (memory == nullptr) return nullptr;
  Record record{{bytes, category}, memory + frontBytes, frontBytes};
  std::memset(record.start - kTagBytes, kTagFill, kTagBytes);
  std::memset(record.start + bytes, kTagFill, kTagBytes);
  captureNativeStack(record.callers);
  const LockGuard guard(registryLock);
  registry().records.emplace(record.start, record);
  return record.start;
}

std::optional<Block> find(void* block) {
  const LockGuard guard(registryLock);
  const auto found = registry().records.find(block);
  if (found == registry().records.end()) return std::nullopt;
  return Block{found->second.bytes, found->second.category};
}

std::optional<Block> deallocate(void* block) {
  const LockGuard guard(registryLock);
  const auto found = registry().records.find(block);
  if (found == registry().records.end()) return std::nullopt;
  const Block freed{found->second.bytes, found->second.category};
  if (const std::optional<Damage> damage = retire(found->second)) {
    const UnlockGuard unlocked(registryLock);
    report(*damage);
  }
  return freed;
}

void setCallSite(void* block, const std::string& site) {
  const LockGuard guard(registryLock);
  const auto found = registry().records.find(block);
  if (found != registry().records.end()) found->second.site = site;
}

void checkAllBlocks() {
  const LockGuard guard(registryLock);
  for (const auto& [block, record] : registry().records) {
    if (const std::optional<Damage> damage = damageOf(record)) {
      const UnlockGuard unlocked(registryLock);
      report(*damage);
    }
  }
}

std::string describeLiveBlocks() {
  std::vector<Record, Unchecked<Record>> live;
  {
    const LockGuard guard(registryLock);
    for (const auto& [block, record] : registry().records) {
      if (!record.isFreed) live.push_back(record);
    }
  }
  const CodeNames names;
  std::map<CallChain, std::string> knownSites;
  std::map<std::string, MemoryUse> bySite;
  size_t bytes = 0;
  for (const Record& record : live) {
    std::string& native = knownSites[record.callers];
    if (native.empty()) native = callSite(record.callers, names);
    MemoryUse& use = bySite[fmt::format("{:<14} {}", nameOf(record.category),
                                        record.site.empty() ? std::string_view(native) : record.site)];
    use = {use.bytes + static_cast<int64_t>(record.bytes), use.blocks + 1};
    bytes += record.bytes;
  }
  std::multimap<int64_t, std::string, std::greater<>> lines;
  for (const auto& [site, use] : bySite)
    lines.emplace(use.bytes, fmt::format("{:>12} {:>8}  {}\n", use.bytes, use.blocks, site));
  std::string text = fmt::format("Not freed: {} bytes in {} blocks, from {} call sites\n{:>12} {:>8}  {:<14} {}\n",
                                 bytes, live.size(), bySite.size(), "bytes", "blocks", "category", "call site");
  size_t shown = 0;
  for (const auto& [size, line] : lines) {
    if (++shown <= kReportedSites) text += line;
  }
  if (shown > kReportedSites) text += fmt::format("and {} smaller ones\n", shown - kReportedSites);
  return text;
}

}  // namespace port::memory_checker
