#include "vm/trace/ring.h"

#include <fmt/core.h>

#include "port/file.h"
#include "port/inspectable.h"
#include "port/memory.h"
#include "port/sync.h"
#include "vm/support/atomics.h"
#include "vm/support/low.h"

namespace vm {
namespace {

constinit port::Mutex ringsLock{port::LockRank::TraceRings};
constinit TraceRing* traceRings VM_GUARDED_BY(ringsLock) = nullptr;
VM_INSPECTABLE(traceRings);

TraceRing* takeRing(size_t capacity) {
  port::LockGuard guard(ringsLock);
  for (TraceRing* ring = traceRings; ring != nullptr; ring = ring->next) {
    if (!std::exchange(ring->isInUse, true)) return ring;
  }
  auto* text = static_cast<char*>(port::allocate(capacity, port::MemoryCategory::Tools));
  if (text != nullptr) return traceRings = new TraceRing{traceRings, text, capacity, 0, true};
  port::warn(fmt::format("a thread has no trace ring: there is no memory for {} bytes", capacity));
  return nullptr;
}

void release(TraceRing* ring) {
  port::LockGuard guard(ringsLock);
  if (ring != nullptr) ring->isInUse = false;
}

constinit thread_local bool hasLeaseEnded = false;

// Gives a thread's ring back when the thread exits.
struct RingLease {
  TraceRing* ring;

  ~RingLease() {
    release(ring);
    hasLeaseEnded = true;
  }
};

void append(TraceRing* ring, std::string_view line) {
  while (ring != nullptr && !line.empty()) {
    uint64_t start = ring->written % ring->capacity;
    size_t copied = line.copy(ring->text + start, ring->capacity - start);
    line.remove_prefix(copied);
    publish(ring->written, ring->written + copied);
  }
}

}  // namespace

void appendToRing(std::string_view line, size_t capacity) {
  // A thread that JNI detaches as it exits makes records after its thread-local lease has been destroyed. It borrows a
  // ring for each such record.
  if (hasLeaseEnded) return append(RingLease{takeRing(capacity)}.ring, line);
  thread_local RingLease lease{takeRing(capacity)};
  append(lease.ring, line);
}

}  // namespace vm
