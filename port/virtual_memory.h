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

// Only writable pages count against `ulimit -d` and strict overcommit. So a large range is reserved as None, or as Read
// if a stray read must be harmless, and its pages are committed when they are needed.
enum class Access : uint8_t { None, Read, ReadWrite, ReadWriteExecute };

// These map anonymous pages, which read as zero. They return null on failure; reserveAt also fails if the range is in
// use.
[[nodiscard]] void* reserve(size_t bytes, Access access, MemoryCategory category = MemoryScope::current());
[[nodiscard]] void* reserveAt(uintptr_t address, size_t bytes, Access access,
                              MemoryCategory category = MemoryScope::current());
// Makes reserved pages writable, and keeps the contents of any that already are. False if the system refuses.
[[nodiscard]] bool commit(void* start, size_t bytes, Access access = Access::ReadWrite);
void release(void* start, size_t bytes);

// The address space that is mapped, including files and threads' stacks, and how much of it is resident.
[[nodiscard]] MemoryUse mappedUse(MemoryCategory category);
[[nodiscard]] uint64_t residentBytes(MemoryCategory category);

// Gives the memory back, unless it is locked; the pages stay usable and read as zero.
void discard(void* start, size_t bytes);

// Pages touched from now on come 2 MB at a time, where the system allows it.
void adviseHugePages(void* start, size_t bytes);
// Keeps small pages even where the system's default is huge ones, for memory of which little is ever touched.
void avoidHugePages(void* start, size_t bytes);
// Touches writable pages in one system call, which is cheaper than a fault for each.
void populate(void* start, size_t bytes);

}  // namespace port
