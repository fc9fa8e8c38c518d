// Memory for metadata: zeroed, at a fixed low address, and freed all at once when its class loader dies.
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

// Arrays, for a class that has `void* allocate(size_t bytes)`.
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

// Safe to use from any thread. Running out of port::kMetadataRange ends the process with a message; definers of
// classes ask hasMetadataRoom first, so that a program gets an OutOfMemoryError before that.
class Arena : public ArrayMaker<Arena> {
 public:
  [[nodiscard]] void* allocate(size_t bytes);

  template <typename T>
  [[nodiscard]] T* make(size_t trailingBytes = 0) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (allocate(sizeof(T) + trailingBytes)) T;
  }

  void release();

 private:
  friend class TentativeArena;

  // Room that is free but is not between top_ and end_. Apart from this header, it is zeroed.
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

// Allocates from an arena for work that may fail, and gives the memory back unless it is told to keep it.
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

// -XX:MaxMetaspaceSize. What is in use already does not count, just as HotSpot does not count its class data archive.
void limitFurtherMetadata(size_t bytes);

struct MetadataBudget {
  size_t used;
  size_t limit;  // the whole range, unless one was set

  [[nodiscard]] size_t left() const { return used < limit ? limit - used : 0; }
};
[[nodiscard]] MetadataBudget metadataBudget();

// For snapshots. All metadata lies in so many bytes from the start of the range, which the first allocation reserves.
[[nodiscard]] size_t metadataBytesTouched();
void reserveMetadataRange();

}  // namespace vm
