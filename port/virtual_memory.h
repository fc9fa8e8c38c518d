// Pages. Addresses and sizes are multiples of kPageSize. A page takes no memory until it is first touched.
#pragma once

#include <cstddef>
#include <cstdint>

#include "port/memory.h"

namespace port {

constexpr size_t kPageSize = 4096;
constexpr size_t kHugePageSize = size_t{2} << 20;

// `alignment` is a power of two.
constexpr uintptr_t alignDown(uintptr_t value, size_t alignment) { return value & ~(alignment - 1); }
constexpr uintptr_t alignUp(uintptr_t value, size_t alignment) { return alignDown(value + alignment - 1, alignment); }

enum class Access : uint8_t { None, Read, ReadWrite, ReadExecute, ReadWriteExecute };

// Claim addresses; with any other access than None they are usable at once. Null on failure, which for reserveAt
// includes that something is mapped there already.
[[nodiscard]] void* reserve(size_t bytes, Access access = Access::None,
                            MemoryCategory category = MemoryScope::current());
[[nodiscard]] void* reserveAt(uintptr_t address, size_t bytes, Access access = Access::None,
                              MemoryCategory category = MemoryScope::current());
void release(void* start, size_t bytes);

// The addresses that are claimed, with the mapped files and threads' stacks, and how much of that is in memory.
[[nodiscard]] MemoryUse mappedUse(MemoryCategory category);
[[nodiscard]] uint64_t residentBytes(MemoryCategory category);

// Makes reserved pages usable. They read as zero.
[[nodiscard]] bool commit(void* start, size_t bytes, Access access = Access::ReadWrite);
// Gives the memory back and makes the pages inaccessible; the addresses stay reserved.
void decommit(void* start, size_t bytes);
// Gives the memory back; the pages stay usable and read as zero.
void discard(void* start, size_t bytes);
[[nodiscard]] bool protect(void* start, size_t bytes, Access access);

// Pages touched from now on come 2 MB at a time, where the system allows it.
void adviseHugePages(void* start, size_t bytes);
// Moves the pages that are in use already into huge pages too.
void collapseIntoHugePages(void* start, size_t bytes);
// Touches writable pages in one system call, which is cheaper than a fault for each.
void populate(void* start, size_t bytes);

}  // namespace port
