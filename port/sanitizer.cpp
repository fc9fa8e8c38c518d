// AddressSanitizer keeps the shadow of address A at 0x7fff'8000 + A / 8, and normally forbids all addresses from 2.25
// GB to 2 TB. Told not to, it maps a shadow for those too, from there up to 258 GB. The part that shadows the Java heap
// ends at 6 GB; what lies in the heap's own range shadows addresses that nothing uses, and can go.
#include "port/sanitizer.h"

#include "port/address_map.h"
#include "port/virtual_memory.h"

#ifdef VM_ADDRESS_SANITIZER

// The runtime finds a stack's end by the addresses of locals, so they must be on it. Unsafe.allocateMemory can fail.
extern "C" const char* __asan_default_options() {  // NOLINT(readability-identifier-naming)
  return "protect_shadow_gap=0:detect_stack_use_after_return=0:allocator_may_return_null=1";
}

namespace port {

void freeHeapRangeFromSanitizer() {
  [[maybe_unused]] static const bool kIsFree =
      (release(reinterpret_cast<void*>(kHeapRange.start), kHeapRange.size()), true);
}

}  // namespace port

#endif
