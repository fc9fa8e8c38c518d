// Metadata is allocated at two levels. The ChunkSource divides the metadata range into chunks whose sizes are powers of
// two, and each Arena bump-allocates within the chunks that it owns. A free block inside an arena is called a spare.
#include "vm/support/arena.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "port/address_map.h"
#include "port/check.h"
#include "port/reservation.h"
#include "port/sanitizer.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

constexpr size_t kSmallestChunk = 2048;
// An arena takes a larger chunk than this only for a single allocation that needs it.
constexpr size_t kLargestSharedChunk = size_t{1} << 20;
// An arena with more spares than this abandons its smallest, provided that it has at most kLargestScrap bytes.
constexpr size_t kSparesAlwaysKept = 64;
constexpr size_t kLargestScrap = 256;
// hasRoom keeps this much free for the allocations that cannot fail, such as decoding a method that is already loaded.
constexpr size_t kEmergencyRoom = size_t{16} << 20;

// The pages that are not committed can be read, because checks of a doubtful pointer test only for this range.
constinit port::Reservation pages(2 * port::kHugePageSize);

// Hands out zeroed blocks whose sizes are powers of two, and keeps the freed ones for reuse.
class ChunkSource {
 public:
  void* take(size_t bytes) {
    port::LockGuard guard(lock_);
    inUse_ += bytes;
    if (char* chunk = takeFreed(bytes)) return std::memset(chunk, 0, bytes);
    if (used_ == 0) reserveMetadataRange(0);
    if (bytes > pages.size() - used_)
      port::exhausted("classes have filled all {} MiB of their space", pages.size() >> 20);
    if (!pages.commit(used_ + bytes)) port::exhausted("no memory for classes beyond {} MiB", used_ >> 20);
    used_ += bytes;
    return reinterpret_cast<void*>(kRange.start + used_ - bytes);
  }

  void giveBack(void* chunk, size_t bytes) {
    port::LockGuard guard(lock_);
    leastFreeSinceMerge_ = std::min(leastFreeSinceMerge_, used_ - inUse_);
    inUse_ -= bytes;
    push(static_cast<char*>(chunk), bytes);
    // Merging sorts every free chunk, so wait until the free space has more than doubled.
    if (used_ - inUse_ > 2 * leastFreeSinceMerge_ + kWorthMerging) mergeNeighbours();
  }

  // Conservative: of the freed chunks, only the large ones count.
  bool hasRoom(size_t bytes) {
    if (pages.commit(used_ + bytes + kEmergencyRoom)) return true;
    port::LockGuard guard(lock_);
    if (used_ - inUse_ > leastFreeSinceMerge_) mergeNeighbours();
    size_t room = pages.committedBytes() - used_;
    size_t largest = room;
    for (size_t size = kLargestSharedChunk; size < kRange.size(); size *= 2) {
      for (char* chunk = listFor(size); chunk != nullptr; chunk = nextOf(chunk)) room += size;
      if (listFor(size) != nullptr) largest = std::max(largest, size);
    }
    return bytes + kEmergencyRoom <= room && bytes <= largest;
  }

  [[nodiscard]] size_t touched() const { return used_; }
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

  // Takes the smallest free chunk that is large enough, and halves it until it has the right size.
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

  // Joins adjacent free chunks, so that the memory of many small loaders can serve a large one. Their pages go back to
  // the operating system until they are used again.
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
  size_t used_ = 0;  // the high-water mark within the range
  size_t inUse_ = 0;
  size_t leastFreeSinceMerge_ VM_GUARDED_BY(lock_) = 0;
  char* freeLists_[64] VM_GUARDED_BY(lock_) = {};  // by log2 of the size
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

// Moves the bump region to the first spare that is large enough, or else to a new chunk. Chunks grow with the arena, so
// a small loader wastes little and a large one needs few chunks.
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

// Adjacent spares are joined. Otherwise a series of ever larger classes that fail to load would each leave behind a
// spare that is too small for the next.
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

// Most spares are too small for any request. Abandoning the smallest keeps the list short, and so keeps searches fast.
void Arena::dropScrap() {
  size_t count = 0;
  Low<Spare>* smallest = &spares_;
  for (Low<Spare>* link = &spares_; *link != nullptr; link = &(*link)->next, ++count) {
    if ((*link)->bytes < (*smallest)->bytes) smallest = link;
  }
  if (count > kSparesAlwaysKept && (*smallest)->bytes <= kLargestScrap) *smallest = (*smallest)->next;
}

// The bump region becomes a spare too. The next allocation then searches the spares, so the returned memory is reused
// and large spares do not pile up.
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
  // The Arena object may itself live in one of its chunks, so this loop must not touch `this`.
  for (Chunk* chunk = newestChunk(); chunk != nullptr;) {
    Chunk* next = chunk->next;
    chunkSource.giveBack(chunk, chunk->bytes);
    chunk = next;
  }
}

size_t Arena::reservedBytes() {
  const port::LockGuard guard(lock_);
  return reserved_;
}

bool hasMetadataRoom(size_t bytes) { return chunkSource.hasRoom(bytes); }

void reserveMetadataRange(size_t usedBytes) {
  constexpr uintptr_t kStart = port::kMetadataRange.start;
  const size_t bytes = port::affordableAddresses(port::kMetadataRange.size());
  if (!pages.reserve(bytes, port::Access::Read, port::MemoryCategory::Classes, kStart))
    port::exhausted("cannot reserve {} MiB of addresses for classes at {:#x}", bytes >> 20, kStart);
  if (!pages.commit(usedBytes + kEmergencyRoom))
    port::exhausted("no memory for {} MiB of classes", (usedBytes + kEmergencyRoom) >> 20);
}

size_t metadataBytesTouched() { return chunkSource.touched(); }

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
