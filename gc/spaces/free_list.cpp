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

void FreeList::clear(size_t expectedBytes) {
  for (List& list : lists_) {
    list.lock.assertWorldIsStopped();
    list.chunks.clear();
    list.hints.fill(0);
    list.bytes = 0;
  }
  bytesPerList_ = expectedBytes / lists_.size() + 1;
  appendedBytes_ = 0;
}

void FreeList::append(std::span<const AddressRange> chunks) {
  for (const AddressRange& chunk : chunks) {
    List& list = lists_[std::min(appendedBytes_ / bytesPerList_, lists_.size() - 1)];
    appendedBytes_ += chunk.size();
    const port::LockGuard guard(list.lock);
    if (!list.chunks.empty() && list.chunks.back().end == chunk.start) {
      // The chunk grows, so it may now suit a size class whose hint has passed it.
      list.chunks.back().end = chunk.end;
      for (size_t& hint : list.hints) hint = std::min(hint, list.chunks.size() - 1);
    } else {
      list.chunks.push_back(chunk);
    }
    list.bytes.store(list.bytes.load(std::memory_order_relaxed) + chunk.size(), std::memory_order_relaxed);
  }
}

void FreeList::rebuild(const std::vector<AddressRange>& chunks) {
  size_t bytes = 0;
  for (const AddressRange& chunk : chunks) bytes += chunk.size();
  clear(bytes);
  append(chunks);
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
  const size_t count = list.chunks.size();
  while (hint < count && list.chunks[hint].size() < sizeClass.leastBytes) ++hint;

  for (size_t i = hint; i < count; ++i) {
    AddressRange& chunk = list.chunks[i];
    if (chunk.size() < least) continue;
    // Take the whole chunk if the remainder would be too small to be useful.
    const size_t bytes = chunk.size() < preferred + kMinChunkBytes ? chunk.size() : preferred;
    chunk.start += bytes;
    list.bytes.store(list.bytes.load(std::memory_order_relaxed) - bytes, std::memory_order_relaxed);
    return {chunk.start - bytes, chunk.start};
  }
  return {};
}

template <typename Visit>
void FreeList::forEachOverlap(AddressRange range, Visit visit) {
  for (List& list : lists_) {
    const port::LockGuard guard(list.lock);
    auto chunk = std::ranges::upper_bound(list.chunks, range.start, {}, &AddressRange::end);
    for (; chunk != list.chunks.end() && chunk->start < range.end; ++chunk)
      visit(list, *chunk, AddressRange{std::max(chunk->start, range.start), std::min(chunk->end, range.end)});
  }
}

void FreeList::withdraw(AddressRange range) {
  forEachOverlap(range, [&](List& list, AddressRange& chunk, AddressRange overlap) {
    VM_CHECK(overlap.start == chunk.start || overlap.end == chunk.end);
    chunk =
        overlap.start == chunk.start ? AddressRange{overlap.end, chunk.end} : AddressRange{chunk.start, overlap.start};
    list.bytes -= overlap.size();
  });
}

uintptr_t FreeList::takeChunkBelow(uintptr_t end) {
  uintptr_t start = end;
  forEachOverlap({end - 1, end}, [&](List& list, AddressRange& chunk, AddressRange /*overlap*/) {
    list.bytes -= chunk.size();
    start = chunk.end = chunk.start;
  });
  return start;
}

// The lock keeps other threads from taking a chunk while its pages are discarded.
void FreeList::discardPages(AddressRange range) {
  forEachOverlap(range, [](List& /*list*/, AddressRange& /*chunk*/, AddressRange overlap) {
    const uintptr_t start = port::alignUp(overlap.start, port::kPageSize);
    const uintptr_t end = port::alignDown(overlap.end, port::kPageSize);
    if (start < end) port::discard(memoryAt(start), end - start);
  });
}

size_t FreeList::bytesIn(AddressRange range, size_t leastChunkBytes) {
  size_t bytes = 0;
  forEachOverlap(range, [&](List& /*list*/, AddressRange& chunk, AddressRange overlap) {
    if (chunk.size() >= leastChunkBytes) bytes += overlap.size();
  });
  return bytes;
}

size_t FreeList::bytes() const {
  size_t sum = 0;
  for (const List& list : lists_) sum += list.bytes.load(std::memory_order_relaxed);
  return sum;
}

bool FreeList::hasChunkOf(size_t bytes) const {
  bool found = false;
  forEachChunk([&](const AddressRange& chunk) { found |= chunk.size() >= bytes; });
  return found;
}

std::string FreeList::describe() const {
  std::string text;
  for (size_t index = 0; index < lists_.size(); ++index) {
    const List& list = lists_[index];
    text += fmt::format("List {}: {} bytes\n", index, list.bytes.load());
    list.lock.assertWorldIsStopped();
    for (const AddressRange& chunk : list.chunks) {
      if (!isEmpty(chunk))
        text += fmt::format("Free chunk {:#x} -> {:#x} ({})\n", chunk.start, chunk.end, chunk.size());
    }
  }
  return text;
}

}  // namespace gc
