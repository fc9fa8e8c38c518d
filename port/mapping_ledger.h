// The record of which addresses are mapped for which memory category. Private to port/.
#pragma once

#include "port/memory.h"

namespace port {

void noteMapped(const void* start, size_t bytes, MemoryCategory category);
// Call this before unmapping, since afterwards another thread may be given the addresses. The range may be part of a
// mapping.
void noteUnmapped(const void* start, size_t bytes);

}  // namespace port
