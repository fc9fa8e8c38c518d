#include "port/memory.h"
#include "port/inspectable.h"

#include <malloc.h>

#include <array>
#include <atomic>
#include <cstdlib>

namespace port {
namespace {

struct Counters {
  std::atomic<int64_t> bytes;
  std::atomic<int64_t> blocks;
};
static_assert(sizeof(Counters) == sizeof(MemoryUse), "a core file's reader takes one for the other");

std::array<Counters, kMemoryCategoryCount> memoryCounters;
VM_INSPECTABLE(memoryCounters);

void* count(void* block, MemoryCategory category, int64_t sign) {
  if (block == nullptr) return nullptr;
  Counters& use = memoryCounters[static_cast<size_t>(category)];
  use.bytes.fetch_add(sign * static_cast<int64_t>(malloc_usable_size(block)), std::memory_order_relaxed);
  use.blocks.fetch_add(sign, std::memory_order_relaxed);
  return block;
}

}  // namespace

void* allocate(size_t bytes, MemoryCategory category) { return count(std::malloc(bytes), category, 1); }

void* allocateZeroed(size_t bytes, MemoryCategory category) { return count(std::calloc(1, bytes), category, 1); }

void* reallocate(void* block, size_t bytes, MemoryCategory category) {
  count(block, category, -1);
  // realloc frees the block when asked for no bytes, which would look like a failure.
  void* moved = std::realloc(block, bytes == 0 ? 1 : bytes);
  count(moved != nullptr ? moved : block, category, 1);
  return moved;
}

void deallocate(void* block, MemoryCategory category) { std::free(count(block, category, -1)); }

MemoryUse memoryUse(MemoryCategory category) {
  const Counters& use = memoryCounters[static_cast<size_t>(category)];
  return {use.bytes.load(std::memory_order_relaxed), use.blocks.load(std::memory_order_relaxed)};
}

const char* nameOf(MemoryCategory category) {
  static constexpr std::array<const char*, kMemoryCategoryCount> kNames = {
      "classes", "threads", "collector", "compiler", "jni", "unsafe", "tools", "other"};
  return kNames[static_cast<size_t>(category)];
}

}  // namespace port
