// The C heap, counted by what the memory is for.
#pragma once

#include <cstddef>
#include <cstdint>

namespace port {

enum class MemoryCategory : uint8_t {
  Classes,
  JavaHeap,
  Collector,
  Threads,
  Compiler,
  CompiledCode,
  Jni,
  Unsafe,
  Tools,
  Other
};
constexpr size_t kMemoryCategoryCount = static_cast<size_t>(MemoryCategory::Other) + 1;

[[nodiscard]] const char* nameOf(MemoryCategory category);

// These return null when there is no memory. Blocks are 16-aligned. Free a block under the category that allocated it.
[[nodiscard]] void* allocate(size_t bytes, MemoryCategory category);
[[nodiscard]] void* allocateZeroed(size_t bytes, MemoryCategory category);
[[nodiscard]] void* reallocate(void* block, size_t bytes, MemoryCategory category);
void deallocate(void* block, MemoryCategory category);

// While it exists, what this thread gets from `new` and the standard containers is counted under this category.
// Such a block remembers its category, so it may be freed anywhere.
class [[nodiscard]] MemoryScope {
 public:
  explicit MemoryScope(MemoryCategory category) : outer_(current_) { current_ = category; }
  ~MemoryScope() { current_ = outer_; }
  MemoryScope(const MemoryScope&) = delete;
  MemoryScope& operator=(const MemoryScope&) = delete;

  [[nodiscard]] static MemoryCategory current() { return current_; }

 private:
  static inline constinit thread_local MemoryCategory current_ = MemoryCategory::Other;

  MemoryCategory outer_;
};

struct MemoryUse {
  int64_t bytes;
  int64_t blocks;
};

// What is live in the C heap. The sum is approximate, since other threads keep running. virtual_memory.h counts the
// mappings.
[[nodiscard]] MemoryUse memoryUse(MemoryCategory category);

}  // namespace port
