// Each thread's latest records, kept in memory for the inspector to find in a core.
#pragma once

#include <cstdint>
#include <string_view>

namespace vm {

struct TraceRing {
  TraceRing* next;
  char* text;  // lines; byte N of all that was written is at N % capacity
  uint64_t capacity;
  uint64_t written;
  bool isInUse;  // a new thread goes on in the ring of one that has ended
};

// `capacity` counts only if the thread has no ring yet.
void appendToRing(std::string_view line, size_t capacity);

}  // namespace vm
