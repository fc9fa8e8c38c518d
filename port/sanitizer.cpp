// Makes room for the Java heap under AddressSanitizer.
//
// The sanitizer keeps the shadow of address A at 0x7fff'8000 + A / 8, and normally forbids all addresses from 2.25 GB
// to 2 TB. With protect_shadow_gap=0 it allows them and maps a shadow for them too, from 2.25 GB up to 258 GB. The
// shadow of the Java heap ends below 18 GB. The shadow that lies within the heap's own range belongs to addresses that
// nothing uses, so it can be unmapped.
#include "port/sanitizer.h"

#include "port/address_map.h"
#include "port/virtual_memory.h"

#ifdef VM_ADDRESS_SANITIZER

// The VM detects stack overflow from the addresses of locals, so the sanitizer must not move locals off the stack.
// Unsafe.allocateMemory needs malloc to return null when it fails. The VM does not free its tables at exit.
extern "C" const char* __asan_default_options() {  // NOLINT(readability-identifier-naming)
  return "protect_shadow_gap=0:detect_stack_use_after_return=0:allocator_may_return_null=1:leak_check_at_exit=0";
}

namespace port {

void freeHeapRangeFromSanitizer() {
  [[maybe_unused]] static const bool kIsFree =
      (release(reinterpret_cast<void*>(kWidestHeapRange.start), kWidestHeapRange.size()), true);
}

}  // namespace port

#endif
