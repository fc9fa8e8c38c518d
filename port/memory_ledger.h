// The per-thread counters of the C heap's use. Private to port/.
#pragma once

#include "port/memory.h"
#include "port/sync.h"

namespace port {

// What the ledger's threads have allocated, less what they have freed. One thread may free another's block, so only the
// sum over all ledgers is meaningful.
struct MemoryLedger {
  MemoryUse use[kMemoryCategoryCount];
  MemoryLedger* next;
  MemoryLedger* nextSpare;
};

// While it exists, this thread counts in a ledger of its own, which needs no atomic instruction.
class OwnLedger {
 public:
  OwnLedger();
  ~OwnLedger();
  OwnLedger(const OwnLedger&) = delete;
  OwnLedger& operator=(const OwnLedger&) = delete;
};

// While this is held, no thread adds a ledger to the list.
SpinLock& ledgerListLock();

// For `new` and `delete`: the category is the current scope's, and the block's last byte remembers it.
[[nodiscard]] void* allocateInScope(size_t bytes, size_t alignment);
void deallocateFromScope(void* block);

}  // namespace port
