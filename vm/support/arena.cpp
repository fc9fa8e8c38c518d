#include "vm/support/arena.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "port/address_map.h"
#include "port/check.h"
#include "port/sanitizer.h"
#include "port/virtual_memory.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

constexpr size_t kSmallestChunk = 2048;
constexpr size_t kLargestSharedChunk = size_t{1} << 20;
constexpr size_t kSparesAlwaysKept = 64;
constexpr size_t kLargestScrap = 256;
constexpr size_t kEmergencyRoom = size_t{16} << 20;

// Hands out zeroed blocks whose sizes are powers of two, and keeps the freed ones for reuse.
class ChunkSource {
 public:
  void* take(size_t bytes) {
    port::LockGuard guard(lock_);
    inUse_ += bytes;
    if (char* chunk = takeFreed(bytes)) return std::memset(chunk, 0, bytes);
    if (used_ == 0) reserveMetadataRange();
    if (bytes > untouched()) port::exhausted("classes have filled all {} MiB of their space", kRange.size() >> 20);
    used_ += bytes;
    return reinterpret_cast<void*>(kRange.start + used_ - bytes);
  }

  void giveBack(void* chunk, size_t bytes) {
    port::LockGuard guard(lock_);
    leastFreeSinceMerge_ = std::min(leastFreeSinceMerge_, used_ - inUse_);
    inUse_ -= bytes;
    push(static_cast<char*>(chunk), bytes);
    if (used_ - inUse_ > 2 * leastFreeSinceMerge_ + kWorthMerging) mergeNeighbours();
  }

  bool hasRoom(size_t bytes) {
    if (bytes + kEmergencyRoom <= untouched()) return true;
    port::LockGuard guard(lock_);
    if (used_ - inUse_ > leastFreeSinceMerge_) mergeNeighbours();
    size_t room = untouched();
    size_t largest = room;
    for (size_t size = kLargestSharedChunk; size < kRange.size(); size *= 2) {
      for (char* chunk = listFor(size); chunk != nullptr; chunk = nextOf(chunk)) room += size;
      if (listFor(size) != nullptr) largest = std::max(largest, size);
    }
    return bytes + kEmergencyRoom <= room && bytes <= largest;
  }

  [[nodiscard]] size_t untouched() const { return kRange.size() - used_; }
  [[nodiscard]] size_t inUse() const { return inUse_; }

 private:
  static constexpr port::AddressRange kRange = port::kMetadataRange;
  static constexpr size_t kWorthMerging = size_t{64} << 20;

  static char*& nextOf(char* chunk) { return *reinterpret_cast<char**>(chunk); }
  char*& listFor(size_t bytes) VM_REQUIRES(lock_) { return freeLists_[std::countr_zero(bytes)]; }

  void push(char* chunk, size_t bytes) VM_REQUIRES(lock_) {
    port::unpoison(chunk, sizeof(char*));
    nextOf(chunk) = std::exchange(listFor(bytes), chunk);
    port::poison(chunk + sizeof(char*), bytes - sizeof(char*));
  }

  char* takeFreed(size_t bytes) VM_REQUIRES(lock_) {
    size_t size = bytes;
    while (size < kRange.size() && listFor(size) == nullptr) size *= 2;
    char* chunk = listFor(size);
    if (chunk == nullptr) return nullptr;
    listFor(size) = nextOf(chunk);
    for (size /= 2; size >= bytes; size /= 2) push(chunk + size, size);
    port::unpoison(chunk, bytes);
    return chunk;
  }

  // So that what many small loaders leave can serve a large one, and goes back to the system meanwhile.
  void mergeNeighbours() VM_REQUIRES(lock_) {
    std::vector<std::pair<char*, size_t>> chunks;
    for (size_t size = kSmallestChunk; size < kRange.size(); size *= 2) {
      for (char* chunk = std::exchange(listFor(size), nullptr); chunk != nullptr; chunk = nextOf(chunk))
        chunks.emplace_back(chunk, size);
    }
    std::sort(chunks.begin(), chunks.end());
    for (size_t i = 0; i < chunks.size();) {
      char* start = chunks[i].first;
      char* end = start;
      while (i < chunks.size() && chunks[i].first == end) end += chunks[i++].second;
      discardPagesWithin(start, end);
      for (size_t size = 0; start < end; start += size) {
        size = std::bit_floor(static_cast<size_t>(end - start));
        push(start, size);
      }
    }
    leastFreeSinceMerge_ = used_ - inUse_;
  }

  static void discardPagesWithin(const char* start, const char* end) {
    uintptr_t first = port::alignUp(reinterpret_cast<uintptr_t>(start), port::kPageSize);
    uintptr_t last = reinterpret_cast<uintptr_t>(end) & ~(port::kPageSize - 1);
    if (first < last) port::discard(reinterpret_cast<void*>(first), last - first);
  }

  port::SpinLock lock_{port::LockRank::MetadataChunks};
  // These two change under the lock, and are also read without it where an old value will do.
  size_t used_ = 0;
  size_t inUse_ = 0;
  size_t leastFreeSinceMerge_ VM_GUARDED_BY(lock_) = 0;
  char* freeLists_[64] VM_GUARDED_BY(lock_) = {};
};

VM_PERSISTENT ChunkSource chunkSource;

size_t bytesBeforeLimit = 0;
size_t byteLimit = port::kMetadataRange.size();

}  // namespace

void* Arena::allocate(size_t bytes) {
  bytes = port::alignUp(bytes, 8);
  port::LockGuard guard(lock_);
  if (bytes > static_cast<size_t>(end_ - top_) || top_ == nullptr) findRoom(bytes);
  top_ += bytes;
  return top_ - bytes;
}

void Arena::findRoom(size_t bytes) {
  addSpare(top_, end_ - top_);
  for (Low<Spare>* link = &spares_; *link != nullptr; link = &(*link)->next) {
    if ((*link)->bytes < bytes) continue;
    Spare* spare = std::exchange(*link, (*link)->next);
    top_ = reinterpret_cast<char*>(spare);
    end_ = top_ + spare->bytes;
    *spare = {};
    return;
  }
  size_t growth = std::clamp(reserved_ / 4, kSmallestChunk, kLargestSharedChunk);
  size_t size = std::bit_ceil(std::max(growth, bytes + sizeof(Chunk)));
  chunks_ = new (chunkSource.take(size)) Chunk{chunks_, size};
  reserved_ += size;
  top_ = reinterpret_cast<char*>(chunks_ + 1);
  end_ = reinterpret_cast<char*>(chunks_) + size;
}

// Neighbours are joined, so that failures of ever larger sizes do not each leave a piece behind.
void Arena::addSpare(char* start, size_t bytes) {
  if (bytes == 0) return;
  auto endOf = [](const Low<Spare>& spare) { return spare.address + spare->bytes; };
  Low<Spare>* link = &spares_;
  while (*link != nullptr && endOf(*link) < lowAddress(start)) link = &(*link)->next;
  if (*link != nullptr && endOf(*link) == lowAddress(start))
    (*link)->bytes += bytes;
  else
    *link = new (start) Spare{*link, static_cast<uint32_t>(bytes)};
  if (Spare* following = (*link)->next; lowAddress(following) == endOf(*link)) {
    **link = {following->next, (*link)->bytes + following->bytes};
    *following = {};
  }
  dropScrap();
}

// Most spares are scraps that nothing fits. If all were kept, each search would pass over more of them than the last.
void Arena::dropScrap() {
  size_t count = 0;
  Low<Spare>* smallest = &spares_;
  for (Low<Spare>* link = &spares_; *link != nullptr; link = &(*link)->next, ++count) {
    if ((*link)->bytes < (*smallest)->bytes) smallest = link;
  }
  if (count > kSparesAlwaysKept && (*smallest)->bytes <= kLargestScrap) *smallest = (*smallest)->next;
}

// The current room becomes a spare too, so that what is given back is used first and large spares never pile up.
void Arena::giveBack(std::span<char> piece) {
  std::memset(piece.data(), 0, piece.size());
  port::LockGuard guard(lock_);
  addSpare(top_, end_ - top_);
  top_ = end_ = nullptr;
  addSpare(piece.data(), piece.size());
}

void* TentativeArena::allocate(size_t bytes) {
  bytes = port::alignUp(bytes, 8);
  char* start = static_cast<char*>(arena_.allocate(bytes));
  if (!pieces_.empty() && pieces_.back().data() + pieces_.back().size() == start)
    pieces_.back() = {pieces_.back().data(), start + bytes};
  else
    pieces_.emplace_back(start, bytes);
  return start;
}

TentativeArena::~TentativeArena() {
  for (std::span<char> piece : pieces_) arena_.giveBack(piece);
}

Arena::Chunk* Arena::newestChunk() {
  port::LockGuard guard(lock_);
  return chunks_;
}

void Arena::release() {
  // An arena may live in one of its own chunks.
  for (Chunk* chunk = newestChunk(); chunk != nullptr;) {
    Chunk* next = chunk->next;
    chunkSource.giveBack(chunk, chunk->bytes);
    chunk = next;
  }
}

bool hasMetadataRoom(size_t bytes) { return chunkSource.hasRoom(bytes); }

void reserveMetadataRange() {
  constexpr port::AddressRange kRange = port::kMetadataRange;
  if (port::reserveAt(kRange.start, kRange.size(), port::Access::ReadWrite, port::MemoryCategory::Classes) != nullptr)
    return;
  port::exhausted("cannot reserve {} MiB of addresses for classes at {:#x}", kRange.size() >> 20, kRange.start);
}

size_t metadataBytesTouched() { return port::kMetadataRange.size() - chunkSource.untouched(); }

size_t metadataBytesInUse() { return chunkSource.inUse(); }

void limitFurtherMetadata(size_t bytes) {
  if (bytes >= port::kMetadataRange.size()) return;
  bytesBeforeLimit = chunkSource.inUse();
  byteLimit = bytes;
}

MetadataBudget metadataBudget() {
  return {std::max(chunkSource.inUse(), bytesBeforeLimit) - bytesBeforeLimit, byteLimit};
}

}  // namespace vm
