#include "port/virtual_memory.h"

#include <linux/mman.h>
#include <sys/mman.h>

#include <cstring>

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
    case Access::ReadWriteExecute:
      return PROT_READ | PROT_WRITE | PROT_EXEC;
  }
  return PROT_NONE;
}

void* claim(void* address, size_t bytes, Access access, int flags, MemoryCategory category) {
  if (isMadeToFail(Operation::Mapping)) return nullptr;
  void* start = mmap(address, bytes, protectionFor(access), MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  noteMapped(start, bytes, category);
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

bool commit(void* start, size_t bytes, Access access) {
  return !isMadeToFail(Operation::Mapping) && mprotect(start, bytes, protectionFor(access)) == 0;
}

void release(void* start, size_t bytes) {
  noteUnmapped(start, bytes);
  munmap(start, bytes);
}

// The system refuses to take back pages that a library has locked with mlock or mlockall.
void discard(void* start, size_t bytes) {
  if (madvise(start, bytes, MADV_DONTNEED) != 0) std::memset(start, 0, bytes);
}

void adviseHugePages(void* start, size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }

void avoidHugePages(void* start, size_t bytes) { madvise(start, bytes, MADV_NOHUGEPAGE); }

void populate(void* start, size_t bytes) { madvise(start, bytes, MADV_POPULATE_WRITE); }

}  // namespace port
