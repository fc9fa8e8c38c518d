// The fixed addresses of the process. Everything but the heap lies below 2 GB, so that a pointer to it fits in an
// instruction's 32-bit operand and means the same in every run, in a core file and in a snapshot.
#pragma once

#include <cstddef>
#include <cstdint>

namespace port {

struct AddressRange {
  uintptr_t start;
  uintptr_t end;

  [[nodiscard]] constexpr size_t size() const { return end - start; }
  [[nodiscard]] constexpr bool contains(uintptr_t address) const { return address - start < size(); }
};

constexpr AddressRange kCardTableRange{0x0040'0000, 0x1000'0000};
constexpr AddressRange kMetadataRange{0x1000'0000, 0x6000'0000};
constexpr AddressRange kCodeCacheRange{0x6000'0000, 0x7000'0000};
// The executable is linked at 0x7000'0000, and the kernel puts the C heap up to 1 GB after it.

// The heap may have these addresses, up to the 126 GB that the card table covers. With a narrower alignment of objects
// it ends earlier: see gc/alignment.h.
#ifdef VM_ADDRESS_SANITIZER
// The sanitizer's shadow of this range ends just below it: see port/sanitizer.cpp.
constexpr AddressRange kWidestHeapRange{0x4'8000'0000, 0x1f'8000'0000};
#else
constexpr AddressRange kWidestHeapRange{0x1'0000'0000, 0x1f'8000'0000};
#endif

}  // namespace port
