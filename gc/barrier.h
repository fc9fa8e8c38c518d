// The write barrier: after a reference is stored in the heap, the card that holds the slot is dirtied.
#pragma once

#include <cstring>

#include "gc/object.h"
#include "port/address_map.h"

namespace gc {

constexpr unsigned kCardShift = 9;
constexpr uint8_t kDirtyCard = 1;

inline uint8_t* cardOf(const void* address) {
  return reinterpret_cast<uint8_t*>(port::kCardTableRange.start + (reinterpret_cast<uintptr_t>(address) >> kCardShift));
}

inline void dirtyCard(const void* slot) { *cardOf(slot) = kDirtyCard; }

inline void dirtyCards(const void* start, size_t bytes) {
  if (bytes == 0) return;
  uint8_t* first = cardOf(start);
  std::memset(first, kDirtyCard, cardOf(static_cast<const char*>(start) + bytes - 1) - first + 1);
}

inline void storeReference(CompressedRef& slot, const Object* value) {
  slot = CompressedRef::of(value);
  dirtyCard(&slot);
}

}  // namespace gc
