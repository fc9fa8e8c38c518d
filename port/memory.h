// The C heap, counted by what the memory is for.
#pragma once

#include <cstddef>
#include <cstdint>

namespace port {

enum class MemoryCategory : uint8_t { Classes, Threads, Collector, Compiler, Jni, Unsafe, Tools, Other };
constexpr size_t kMemoryCategoryCount = static_cast<size_t>(MemoryCategory::Other) + 1;

// Null when there is no memory. Blocks are 16-aligned, and go back under the category they came from.
[[nodiscard]] void* allocate(size_t bytes, MemoryCategory category);
[[nodiscard]] void* allocateZeroed(size_t bytes, MemoryCategory category);
[[nodiscard]] void* reallocate(void* block, size_t bytes, MemoryCategory category);
void deallocate(void* block, MemoryCategory category);

struct MemoryUse {
  int64_t bytes;
  int64_t blocks;
};

[[nodiscard]] MemoryUse memoryUse(MemoryCategory category);
[[nodiscard]] const char* nameOf(MemoryCategory category);

}  // namespace port
