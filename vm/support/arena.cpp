#include "vm/support/arena.h"

#include <algorithm>
#include <bit>

#include "port/address_map.h"
#include "port/check.h"
#include "port/sanitizer.h"
#include "port/virtual_memory.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

constexpr size_t kSmallestChunk = 2048;
constexpr size_t kLargestSharedChunk = size_t{1} << 20;
constexpr size_t kEmergencyRoom = size_t{16} << 20;

// Hands out zeroed blocks whose sizes are powers of two, and keeps the freed ones for reuse.
class ChunkSource {
 public:
  void* take(size_t bytes) {
    port::LockGuard guard(lock_);
    inUse_ += bytes;
    void*& freed = freeLists_[std::countr_zero(bytes)];
    if (void* chunk = freed) {
      freed = *static_cast<void**>(chunk);
      port::unpoison(chunk, bytes);
      return std::memset(chunk, 0, bytes);
    }
    if (used_ == 0) reserveMetadataRange();
    if (bytes > untouched()) port::exhausted("classes have filled all {} MiB of their space", kRange.size() >> 20);
    used_ += bytes;
    return reinterpret_cast<void*>(kRange.start + used_ - bytes);
  }

  void giveBack(void* chunk, size_t bytes) {
    port::LockGuard guard(lock_);
    inUse_ -= bytes;
    void*& freed = freeLists_[std::countr_zero(bytes)];
    *static_cast<void**>(chunk) = freed;
    freed = chunk;
    port::poison(static_cast<void**>(chunk) + 1, bytes - sizeof(void*));
  }

  [[nodiscard]] size_t untouched() const { return kRange.size() - used_; }
  [[nodiscard]] size_t inUse() const { return inUse_; }

 private:
  static constexpr port::AddressRange kRange = port::kMetadataRange;

  port::SpinLock lock_{"metadata chunks"};
  size_t used_ = 0;
  size_t inUse_ = 0;
  void* freeLists_[64] = {};
};

VM_PERSISTENT ChunkSource chunkSource;

}  // namespace

void* Arena::allocate(size_t bytes) {
  bytes = port::alignUp(bytes, 8);
  port::LockGuard guard(lock_);
  if (bytes > static_cast<size_t>(end_ - top_) || top_ == nullptr) {
    size_t growth = std::clamp(reserved_ / 4, kSmallestChunk, kLargestSharedChunk);
    size_t size = std::bit_ceil(std::max(growth, bytes + sizeof(Chunk)));
    chunks_ = new (chunkSource.take(size)) Chunk{chunks_, size};
    reserved_ += size;
    char* start = reinterpret_cast<char*>(chunks_ + 1);
    char* end = reinterpret_cast<char*>(chunks_) + size;
    if (end - (start + bytes) < end_ - top_) return start;  // the older chunk has more left
    top_ = start;
    end_ = end;
  }
  top_ += bytes;
  return top_ - bytes;
}

void Arena::release() {
  // An arena may live in one of its own chunks.
  for (Chunk* chunk = chunks_; chunk != nullptr;) {
    Chunk* next = chunk->next;
    chunkSource.giveBack(chunk, chunk->bytes);
    chunk = next;
  }
}

bool hasMetadataRoom(size_t bytes) { return bytes + kEmergencyRoom <= chunkSource.untouched(); }

void reserveMetadataRange() {
  constexpr port::AddressRange kRange = port::kMetadataRange;
  if (port::reserveAt(kRange.start, kRange.size(), port::Access::ReadWrite, port::MemoryCategory::Classes) != nullptr)
    return;
  port::exhausted("cannot reserve {} MiB of addresses for classes at {:#x}", kRange.size() >> 20, kRange.start);
}

size_t metadataBytesTouched() { return port::kMetadataRange.size() - chunkSource.untouched(); }

size_t metadataBytesInUse() { return chunkSource.inUse(); }

}  // namespace vm
