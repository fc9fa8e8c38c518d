#include "gc/spaces/free_list.h"

#include <fmt/core.h>

namespace gc {
namespace {

struct SizeClass {
  size_t index;
  size_t leastBytes;
};

// One class for each small count of cards, then one for each power of two.
SizeClass sizeClassOf(size_t bytes) {
  constexpr size_t kExactClasses = 32;
  const size_t cards = bytes / kCardBytes;
  if (cards < kExactClasses) return {cards, bytes};
  return {kExactClasses - 1 + std::bit_width(cards / kExactClasses), std::bit_floor(bytes)};
}

}  // namespace

void FreeList::rebuild(std::vector<AddressRange> chunks) {
  chunks_ = std::move(chunks);
  size_t unassigned = 0;
  for (const AddressRange& chunk : chunks_) unassigned += chunk.size();

  size_t next = 0;
  size_t listsLeft = lists_.size();
  for (List& list : lists_) {
    const size_t share = unassigned / listsLeft--;
    size_t bytes = 0;
    list.lock.assertWorldIsStopped();
    list.first = next;
    list.hints.fill(next);
    while (next < chunks_.size() && bytes < share) bytes += chunks_[next++].size();
    list.end = next;
    list.bytes = bytes;
    unassigned -= bytes;
  }
}

AddressRange FreeList::take(size_t least, size_t preferred, unsigned thread) {
  for (size_t i = 0; i < lists_.size(); ++i) {
    const AddressRange taken = takeFrom(lists_[(thread + i) % lists_.size()], least, preferred);
    if (!isEmpty(taken)) return taken;
  }
  return {};
}

AddressRange FreeList::takeFrom(List& list, size_t least, size_t preferred) {
  if (list.bytes.load(std::memory_order_relaxed) < least) return {};
  const SizeClass sizeClass = sizeClassOf(least);
  const port::LockGuard guard(list.lock);
  size_t& hint = list.hints[sizeClass.index];
  while (hint < list.end && chunks_[hint].size() < sizeClass.leastBytes) ++hint;

  for (size_t i = hint; i < list.end; ++i) {
    AddressRange& chunk = chunks_[i];
    if (chunk.size() < least) continue;
    // Take the whole chunk if the remainder would be too small to be useful.
    const size_t bytes = chunk.size() < preferred + kMinChunkBytes ? chunk.size() : preferred;
    chunk.start += bytes;
    list.bytes.store(list.bytes.load(std::memory_order_relaxed) - bytes, std::memory_order_relaxed);
    return {chunk.start - bytes, chunk.start};
  }
  return {};
}

size_t FreeList::bytes() const {
  size_t sum = 0;
  for (const List& list : lists_) sum += list.bytes.load(std::memory_order_relaxed);
  return sum;
}

bool FreeList::hasChunkOf(size_t bytes) const {
  return std::any_of(chunks_.begin(), chunks_.end(), [&](const AddressRange& chunk) { return chunk.size() >= bytes; });
}

std::string FreeList::describe() const {
  std::string text;
  for (size_t index = 0; index < lists_.size(); ++index) {
    const List& list = lists_[index];
    text += fmt::format("List {}: {} bytes\n", index, list.bytes.load());
    for (size_t i = list.first; i < list.end; ++i) {
      const AddressRange& chunk = chunks_[i];
      if (!isEmpty(chunk))
        text += fmt::format("Free chunk {:#x} -> {:#x} ({})\n", chunk.start, chunk.end, chunk.size());
    }
  }
  return text;
}

}  // namespace gc
