// Which addresses are mapped for which category. For the port library alone.
#pragma once

#include "port/memory.h"

namespace port {

void noteMapped(const void* start, size_t bytes, MemoryCategory category);
// Call it before the unmapping, after which another thread may get the addresses. They may be part of a mapping.
void noteUnmapped(const void* start, size_t bytes);

}  // namespace port
