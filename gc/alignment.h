// The alignment of objects, which decides how far a 32-bit reference reaches. A reference is an address divided by the
// alignment, so 8 bytes reach 32 GiB, 16 reach 64 GiB and 32 reach 128 GiB. A wider alignment pads objects more, so
// each heap gets the narrowest that reaches all of it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "port/address_map.h"

namespace gc {

constexpr unsigned kNarrowShift = 3;
constexpr size_t kNarrowAlignment = size_t{1} << kNarrowShift;
constexpr size_t kWidestAlignment = 32;

// The alignment of the process's heap, and its logarithm. They are declared const, although setObjectAlignment writes
// them under other names, so that the C++ compiler need not read them again after every store and call.
//
// The compiler may then move a read anywhere in its function, even from after the call that sets them to before it. So
// a function that calls createHeap, however indirectly, must not read the constants at all, nor through anything that
// is inlined. A file with such a function is compiled with GC_CREATES_HEAP, which create_heap.h demands. There they are
// volatile, so no read moves. Link-time optimisation would inline across files, so meson.build refuses it.
#ifdef GC_CREATES_HEAP
extern const volatile size_t objectAlignment asm("gcObjectAlignment");
extern const volatile unsigned referenceShift asm("gcReferenceShift");
constexpr bool kSeesAlignmentChange = true;
#else
extern const size_t objectAlignment asm("gcObjectAlignment");
extern const unsigned referenceShift asm("gcReferenceShift");
constexpr bool kSeesAlignmentChange = false;
#endif

// For createHeap, before any object or shape exists.
void setObjectAlignment(size_t bytes);

inline bool isNarrow() { return referenceShift == kNarrowShift; }

// For the copy of a hot function that runs only if isNarrow(). The two values are constants in the rest of that
// function, and in all that is inlined there.
[[gnu::always_inline]] inline void assumeNarrow() {
  if (referenceShift != kNarrowShift) __builtin_unreachable();
  if (objectAlignment != kNarrowAlignment) __builtin_unreachable();
}

inline size_t alignObjectSize(size_t bytes) { return (bytes + objectAlignment - 1) & -objectAlignment; }

// The addresses that references reach with this alignment.
constexpr port::AddressRange heapRangeFor(size_t alignment) {
  const uintptr_t reach = uintptr_t{alignment} << 32;
  return {port::kWidestHeapRange.start, reach < port::kWidestHeapRange.end ? reach : port::kWidestHeapRange.end};
}

inline port::AddressRange heapRange() { return heapRangeFor(objectAlignment); }

}  // namespace gc
