// Tells AddressSanitizer about memory that the VM manages itself. In other builds these do nothing.
#pragma once

#include <cstddef>

#ifdef VM_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace port {

#ifdef VM_ADDRESS_SANITIZER
void freeHeapRangeFromSanitizer();
inline void poison(const void* start, size_t bytes) { __asan_poison_memory_region(start, bytes); }
inline void unpoison(const void* start, size_t bytes) { __asan_unpoison_memory_region(start, bytes); }
#else
inline void freeHeapRangeFromSanitizer() {}
inline void poison(const void* /*start*/, size_t /*bytes*/) {}
inline void unpoison(const void* /*start*/, size_t /*bytes*/) {}
#endif

}  // namespace port
