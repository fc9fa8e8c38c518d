// Arenas, which hold the VM's metadata: classes, methods, symbols and the like.
//
// An arena is a bump allocator. Its memory is zeroed, lies at a low address so that a pointer to it fits in 32 bits,
// and is freed all at once when the class loader that owns the arena is unloaded. No destructor runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

#include "port/sync.h"
#include "vm/support/low.h"

namespace vm {

// A base class that adds typed array allocation to any class that has `void* allocate(size_t bytes)`.
template <typename Allocator>
class ArrayMaker {
 public:
  template <typename T>
  [[nodiscard]] std::span<T> makeArray(size_t count) {
    return {static_cast<T*>(static_cast<Allocator*>(this)->allocate(count * sizeof(T))), count};
  }

  template <typename T>
  [[nodiscard]] std::span<T> copy(std::span<const T> items) {
    std::span<T> result = makeArray<T>(items.size());
    if (!items.empty()) std::memcpy(static_cast<void*>(result.data()), items.data(), items.size_bytes());
    return result;
  }

 private:
  friend Allocator;
  ArrayMaker() = default;
};

// Any thread may use an arena. Running out of port::kMetadataRange ends the process with a message. Code that defines a
// class therefore calls hasMetadataRoom first, so that the program gets an OutOfMemoryError instead.
class Arena : public ArrayMaker<Arena> {
 public:
  [[nodiscard]] void* allocate(size_t bytes);

  template <typename T>
  [[nodiscard]] T* make(size_t trailingBytes = 0) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (allocate(sizeof(T) + trailingBytes)) T;
  }

  void release();
  // The size of all its chunks.
  [[nodiscard]] size_t reservedBytes();

 private:
  friend class TentativeArena;

  // The header of a free block that lies outside the bump region [top_, end_). The rest of the block is zeroed.
  struct Spare {
    Low<Spare> next;
    uint32_t bytes;
  };

  struct Chunk {
    Chunk* next;
    size_t bytes;
  };

  void findRoom(size_t bytes) VM_REQUIRES(lock_);
  void addSpare(char* start, size_t bytes) VM_REQUIRES(lock_);
  void dropScrap() VM_REQUIRES(lock_);
  void giveBack(std::span<char> piece);
  Chunk* newestChunk();

  port::SpinLock lock_{port::LockRank::Arena};
  Chunk* chunks_ VM_GUARDED_BY(lock_) = nullptr;
  char* top_ VM_GUARDED_BY(lock_) = nullptr;
  char* end_ VM_GUARDED_BY(lock_) = nullptr;
  size_t reserved_ VM_GUARDED_BY(lock_) = 0;
  Low<Spare> spares_ VM_GUARDED_BY(lock_);  // in order of address
};

// Allocates from an arena for work that may fail. The destructor returns the memory unless keep() has been called.
class TentativeArena : public ArrayMaker<TentativeArena> {
 public:
  explicit TentativeArena(Arena& arena) : arena_(arena) {}
  TentativeArena(const TentativeArena&) = delete;
  TentativeArena& operator=(const TentativeArena&) = delete;
  ~TentativeArena();

  [[nodiscard]] void* allocate(size_t bytes);
  void keep() { pieces_.clear(); }

 private:
  Arena& arena_;
  std::vector<std::span<char>> pieces_;
};

[[nodiscard]] bool hasMetadataRoom(size_t bytes);
[[nodiscard]] size_t metadataBytesInUse();

// Applies -XX:MaxMetaspaceSize. Metadata that is already in use does not count towards the limit, just as HotSpot does
// not count its class data archive.
void limitFurtherMetadata(size_t bytes);

struct MetadataBudget {
  size_t used;
  size_t limit;  // the whole range, unless one was set

  [[nodiscard]] size_t left() const { return used < limit ? limit - used : 0; }
};
[[nodiscard]] MetadataBudget metadataBudget();

// These two functions serve the snapshot. All metadata lies within the first metadataBytesTouched() bytes of the range.
// Without a snapshot, the first allocation reserves the range.
[[nodiscard]] size_t metadataBytesTouched();
void reserveMetadataRange(size_t usedBytes);

}  // namespace vm
