// An executable that links this file has `new` and the standard containers counted, checked and failed like any other
// allocation. Nothing in the VM catches an exception, so a failure ends the process with a message.
#include <new>

#include "port/check.h"
#include "port/memory_ledger.h"

namespace {

void* allocateOrExit(size_t bytes, size_t alignment) {
  void* block = port::allocateInScope(bytes, alignment);
  if (block == nullptr) [[unlikely]] {
    port::exhausted("there is no native memory for {} bytes (category: {})", bytes,
                    port::nameOf(port::MemoryScope::current()));
  }
  return block;
}

}  // namespace

// The library's other forms call these.
void* operator new(size_t bytes) { return allocateOrExit(bytes, 1); }
void* operator new(size_t bytes, std::align_val_t alignment) {
  return allocateOrExit(bytes, static_cast<size_t>(alignment));
}
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return port::allocateInScope(bytes, 1); }

void operator delete(void* block) noexcept { port::deallocateFromScope(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { port::deallocateFromScope(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { port::deallocateFromScope(block); }
void operator delete(void* block, size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  port::deallocateFromScope(block);
}
