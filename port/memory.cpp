#include "port/memory.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "port/faults.h"
#include "port/inspectable.h"
#include "port/memory_checker.h"
#include "port/memory_ledger.h"
#include "port/sync.h"

namespace port {
namespace {

constexpr size_t kMallocAlignment = 16;

constinit SpinLock ledgersLock{LockRank::MemoryLedgers};
constinit MemoryLedger sharedLedger{};  // for the threads that have none of their own
constinit MemoryLedger* memoryLedgers VM_GUARDED_BY(ledgersLock) = &sharedLedger;
VM_INSPECTABLE(memoryLedgers);
constinit MemoryLedger* spareLedgers VM_GUARDED_BY(ledgersLock) = nullptr;
constinit thread_local MemoryLedger* ownLedger = nullptr;

int64_t load(const int64_t& counter) { return __atomic_load_n(&counter, __ATOMIC_RELAXED); }

[[gnu::always_inline]] inline void count(MemoryCategory category, size_t bytes, int64_t sign) {
  const int64_t change = sign * static_cast<int64_t>(bytes);
  if (ownLedger == nullptr) [[unlikely]] {
    MemoryUse& use = sharedLedger.use[static_cast<size_t>(category)];
    __atomic_fetch_add(&use.bytes, change, __ATOMIC_RELAXED);
    __atomic_fetch_add(&use.blocks, sign, __ATOMIC_RELAXED);
    return;
  }
  MemoryUse& use = ownLedger->use[static_cast<size_t>(category)];
  // Only this thread writes its ledger, so a load and a store are enough. The store is atomic because memoryUse reads
  // it.
  __atomic_store_n(&use.bytes, use.bytes + change, __ATOMIC_RELAXED);
  __atomic_store_n(&use.blocks, use.blocks + sign, __ATOMIC_RELAXED);
}

void* counted(void* block, MemoryCategory category, int64_t sign) {
  if (block != nullptr) count(category, malloc_usable_size(block), sign);
  return block;
}

[[gnu::cold]] void* allocateChecked(size_t bytes, size_t alignment, MemoryCategory category) {
  void* block = memory_checker::allocate(bytes, alignment, category);
  if (block != nullptr) count(category, bytes, 1);
  return block;
}

// False if the block was allocated before the memory checker was turned on.
[[gnu::cold]] bool deallocateChecked(void* block) {
  const std::optional<memory_checker::Block> freed = memory_checker::deallocate(block);
  if (freed) count(freed->category, freed->bytes, -1);
  return freed.has_value();
}

// Always moves the block, so that a write through a stale pointer is detected.
[[gnu::cold]] void* reallocateChecked(void* block, size_t bytes, MemoryCategory category) {
  void* moved = allocateChecked(bytes, kMallocAlignment, category);
  if (moved == nullptr || block == nullptr) return moved;
  const std::optional<memory_checker::Block> old = memory_checker::find(block);
  std::memcpy(moved, block, std::min(bytes, old ? old->bytes : malloc_usable_size(block)));
  deallocate(block, category);
  return moved;
}

}  // namespace

void* allocate(size_t bytes, MemoryCategory category) {
  if (isMadeToFail(Operation::Allocation)) return nullptr;
  if (memory_checker::isOn) return allocateChecked(bytes, kMallocAlignment, category);
  return counted(std::malloc(bytes), category, 1);
}

void* allocateZeroed(size_t bytes, MemoryCategory category) {
  if (isMadeToFail(Operation::Allocation)) return nullptr;
  if (!memory_checker::isOn) return counted(std::calloc(1, bytes), category, 1);
  void* block = allocateChecked(bytes, kMallocAlignment, category);
  return block == nullptr ? nullptr : std::memset(block, 0, bytes);
}

void* reallocate(void* block, size_t bytes, MemoryCategory category) {
  if (isMadeToFail(Operation::Allocation)) return nullptr;
  if (memory_checker::isOn) return reallocateChecked(block, bytes, category);
  counted(block, category, -1);
  // realloc frees the block when asked for no bytes, which would look like a failure.
  void* moved = std::realloc(block, bytes == 0 ? 1 : bytes);
  counted(moved != nullptr ? moved : block, category, 1);
  return moved;
}

void deallocate(void* block, MemoryCategory category) {
  if (block == nullptr || (memory_checker::isOn && deallocateChecked(block))) return;
  std::free(counted(block, category, -1));
}

void* allocateInScope(size_t bytes, size_t alignment) {
  const MemoryCategory category = MemoryScope::current();
  if (isMadeToFail(Operation::New) || bytes > PTRDIFF_MAX) return nullptr;
  if (memory_checker::isOn) return allocateChecked(bytes, std::max(alignment, kMallocAlignment), category);
  // One more byte holds the category. It goes at the end of the usable size, which `delete` can find without being
  // told.
  void* block = alignment <= kMallocAlignment ? std::malloc(bytes + 1) : memalign(alignment, bytes + 1);
  if (block == nullptr) return nullptr;
  const size_t usable = malloc_usable_size(block);
  static_cast<MemoryCategory*>(block)[usable - 1] = category;
  count(category, usable, 1);
  return block;
}

void deallocateFromScope(void* block) {
  if (block == nullptr || (memory_checker::isOn && deallocateChecked(block))) return;
  const size_t usable = malloc_usable_size(block);
  count(std::min(static_cast<MemoryCategory*>(block)[usable - 1], MemoryCategory::Other), usable, -1);
  std::free(block);
}

SpinLock& ledgerListLock() { return ledgersLock; }

OwnLedger::OwnLedger() {
  const LockGuard guard(ledgersLock);
  if (spareLedgers != nullptr) {
    ownLedger = spareLedgers;
    spareLedgers = ownLedger->nextSpare;
    return;
  }
  ownLedger = static_cast<MemoryLedger*>(std::calloc(1, sizeof(MemoryLedger)));
  if (ownLedger == nullptr) return;  // the thread then counts in the shared ledger
  count(MemoryCategory::Threads, sizeof(MemoryLedger), 1);
  ownLedger->next = memoryLedgers;
  memoryLedgers = ownLedger;
}

// The ledger stays on the list with its counts, because blocks can outlive their thread. A later thread reuses it.
OwnLedger::~OwnLedger() {
  if (ownLedger == nullptr) return;
  const LockGuard guard(ledgersLock);
  ownLedger->nextSpare = spareLedgers;
  spareLedgers = ownLedger;
  ownLedger = nullptr;
}

MemoryUse memoryUse(MemoryCategory category) {
  const LockGuard guard(ledgersLock);
  MemoryUse total{};
  for (const MemoryLedger* ledger = memoryLedgers; ledger != nullptr; ledger = ledger->next) {
    total.bytes += load(ledger->use[static_cast<size_t>(category)].bytes);
    total.blocks += load(ledger->use[static_cast<size_t>(category)].blocks);
  }
  return total;
}

const char* nameOf(MemoryCategory category) {
  static constexpr const char* kNames[] = {"classes",       "java heap", "collector", "threads", "compiler",
                                           "compiled code", "jni",       "unsafe",    "tools",   "other"};
  static_assert(std::size(kNames) == kMemoryCategoryCount);
  return kNames[static_cast<size_t>(category)];
}

}  // namespace port
