// The card table as the collector reads and fills it. The program's card mark is in gc/barrier.h.
#pragma once

#include <cstring>

#include "gc/barrier.h"
#include "gc/heap.h"
#include "port/address_map.h"

namespace gc {

static_assert(port::kCardTableRange.size() << kCardShift == port::kWidestHeapRange.end);

// The part of the table that is mapped for a heap with this alignment.
constexpr port::AddressRange cardTableFor(size_t alignment) {
  return {port::kCardTableRange.start, port::kCardTableRange.start + (heapRangeFor(alignment).end >> kCardShift)};
}

inline uint8_t* cardOf(const void* address) {
  return reinterpret_cast<uint8_t*>(port::kCardTableRange.start + (reinterpret_cast<uintptr_t>(address) >> kCardShift));
}

inline void dirtyCards(const void* start, size_t bytes) {
  if (bytes == 0) return;
  uint8_t* first = cardOf(start);
  uint8_t* end = cardOf(static_cast<const char*>(start) + bytes - 1) + 1;
  uint32_t wereClean = 0;
  for (uint8_t* card = first; card != end; ++card) {
    if (__atomic_load_n(card, __ATOMIC_RELAXED) == kDirtyCard) continue;
    __atomic_store_n(card, kDirtyCard, __ATOMIC_RELAXED);
    ++wereClean;
  }
  countDirtiedCards(wereClean);
}

// Makes up for the card marks that Omissions::forNewHolder lets the first stores into a new object leave out.
inline void dirtyCardsOfNewHolder(const Object* object) {
  if (object->shape().kind != ShapeKind::PrimitiveArray && !isTooLongForNewHolder(object))
    dirtyCards(object, objectSize(object));
}

}  // namespace gc
