#include "port/virtual_memory.h"

#include <linux/mman.h>
#include <sys/mman.h>

#include "port/check.h"
#include "port/faults.h"
#include "port/mapping_ledger.h"
#include "port/sanitizer.h"

namespace port {
namespace {

int protectionFor(Access access) {
  switch (access) {
    case Access::None:
      return PROT_NONE;
    case Access::Read:
      return PROT_READ;
    case Access::ReadWrite:
      return PROT_READ | PROT_WRITE;
    case Access::ReadExecute:
      return PROT_READ | PROT_EXEC;
    case Access::ReadWriteExecute:
      return PROT_READ | PROT_WRITE | PROT_EXEC;
  }
  return PROT_NONE;
}

void* mapAnonymous(void* address, size_t bytes, Access access, int flags) {
  void* start = mmap(address, bytes, protectionFor(access), MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  return start == MAP_FAILED ? nullptr : start;
}

void* claim(void* address, size_t bytes, Access access, int flags, MemoryCategory category) {
  void* start = isMadeToFail(Operation::Mapping) ? nullptr : mapAnonymous(address, bytes, access, flags);
  if (start != nullptr) noteMapped(start, bytes, category);
  return start;
}

}  // namespace

void* reserve(size_t bytes, Access access, MemoryCategory category) {
  return claim(nullptr, bytes, access, 0, category);
}

void* reserveAt(uintptr_t address, size_t bytes, Access access, MemoryCategory category) {
  freeHeapRangeFromSanitizer();
  return claim(reinterpret_cast<void*>(address), bytes, access, MAP_FIXED_NOREPLACE, category);
}

void release(void* start, size_t bytes) {
  noteUnmapped(start, bytes);
  munmap(start, bytes);
}

bool commit(void* start, size_t bytes, Access access) {
  return !isMadeToFail(Operation::Mapping) && protect(start, bytes, access);
}

void decommit(void* start, size_t bytes) {
  if (bytes != 0) VM_CHECK(mapAnonymous(start, bytes, Access::None, MAP_FIXED));
}

void discard(void* start, size_t bytes) { VM_CHECK(madvise(start, bytes, MADV_DONTNEED) == 0); }

bool protect(void* start, size_t bytes, Access access) { return mprotect(start, bytes, protectionFor(access)) == 0; }

void adviseHugePages(void* start, size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }

void collapseIntoHugePages(void* start, size_t bytes) { madvise(start, bytes, MADV_COLLAPSE); }

void populate(void* start, size_t bytes) { madvise(start, bytes, MADV_POPULATE_WRITE); }

}  // namespace port
