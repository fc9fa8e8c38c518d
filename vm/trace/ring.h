// Keeps each thread's latest trace records in a ring buffer, where the inspector can find them in a core file.
#pragma once

#include <cstdint>
#include <string_view>

namespace vm {

struct TraceRing {
  TraceRing* next;
  char* text;  // lines of text; the Nth byte ever written is at N % capacity
  uint64_t capacity;
  uint64_t written;
  bool isInUse;  // false once the thread has ended, so that a new thread can reuse the ring
};

// Appends to the current thread's ring. `capacity` is used only if a new ring must be allocated.
void appendToRing(std::string_view line, size_t capacity);

}  // namespace vm
