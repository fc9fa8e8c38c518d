// The collector as the runtime sees it. A process has one heap at a time, at the addresses of port/address_map.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "gc/client.h"
#include "gc/object.h"
#include "gc/settings.h"

namespace gc {

enum class CollectionReason : uint8_t {
  Explicit,      // System.gc(): global, and compacts if that lets the heap shrink
  Gentle,        // global, with no extra effort
  Ordinary,      // as Gentle, but started by the collector itself
  Dump,          // global and compacting, so that forEachObject shows only what is live
  NativeMemory,  // global, to free what objects hold outside the heap: classes, code, buffers
  Aggressive,    // global and compacting, and clears every soft reference
  Background,    // as NativeMemory, but a policy that marks concurrently may only start the collection
  Nursery,       // a scavenge, if the policy has them; else as Ordinary
};

struct Usage {
  size_t used;
  size_t committed;
  size_t max;
};

struct CollectionTotals {
  uint64_t count;
  int64_t nanos;
};

struct Statistics {
  Usage heap;
  Usage nursery;  // all zero if the policy has none
  Usage tenure;
  size_t survivorsUsed;     // part of nursery.used
  size_t survivorCapacity;  // of each of the two survivor spaces; the rest of the nursery is eden
  CollectionTotals scavenges;
  CollectionTotals globals;
  CollectionTotals concurrentPauses;  // those of a concurrent collection, with any cycles that they hold
  int64_t lastGlobalEndNanos;         // by port::monotonicNanos; the heap's creation if there was none
};

class ObjectVisitor {
 public:
  virtual void visit(Object& object) = 0;

 protected:
  ~ObjectVisitor() = default;
};

class Heap {
 public:
  virtual ~Heap() = default;

  // A mutator is attached before it allocates and detached before it is freed. Any thread may call these in any state;
  // they wait for a collection under way, and are no safepoint.
  virtual void attach(Mutator& mutator) = 0;
  virtual void detach(Mutator& mutator) = 0;

  // The slow path, for a running mutator whose Mutator::bump has failed. It may collect. `bytes` is aligned.
  // The memory is zeroed, and the caller writes the header, with any length or Tail, before its next safepoint. Null
  // means out of memory.
  [[nodiscard]] virtual Object* allocate(Mutator& mutator, size_t bytes) = 0;
  // The same for an object that is expected to live long. Compaction may still move it.
  [[nodiscard]] virtual Object* allocateTenured(Mutator& mutator, size_t bytes) = 0;
  // For use after `allocate` has failed, for a small object that the program believes it already has, such as one that
  // escape analysis removed and deoptimisation must now create. The heap exceeds its limit by that much until the next
  // collection. Null only if the system has no memory. Reaches no safepoint.
  [[nodiscard]] virtual Object* allocateBeyondLimit(Mutator& mutator, size_t bytes) = 0;

  // Compiled code may omit the barriers of its first stores into a new object. If a collection may have come between
  // the allocation and those stores, the mutator calls this to make the omission safe again. Reaches no safepoint.
  virtual void treatAsNew(Object& object) = 0;

  virtual void collect(Mutator& mutator, CollectionReason reason) = 0;
  // For a running mutator, after Client::beginThrottling. It may wait, as at a safepoint. False once the mutator need
  // not call again.
  virtual bool throttle(Mutator& /*mutator*/) { return false; }

  // The caller has stopped the world. Shows every live object, and dead ones that no collection has found yet.
  virtual void forEachObject(ObjectVisitor& visitor) = 0;
  // The caller has stopped the world. Reports as -Xcheck:gc does, and returns the number of faults.
  virtual size_t verify() = 0;

  // Any thread may call these at any time.
  [[nodiscard]] virtual Statistics statistics() const = 0;
  // With the defaults filled in.
  [[nodiscard]] virtual const Settings& settings() const = 0;
};

// Positive, and the same for the life of the object. For any running mutator; no safepoint.
[[nodiscard]] int32_t identityHash(Object* object);

// The size that the object was allocated with, which is what a clone needs.
[[nodiscard]] inline size_t objectSize(const Object* object, const Shape& shape) {
  if (shape.kind >= ShapeKind::ReferenceArray) {
    return Array::sizeFor(static_cast<uint32_t>(static_cast<const Array*>(object)->length), shape.elementShift);
  }
  if (shape.kind != ShapeKind::Extensible) return shape.instanceSize;
  const auto* tail = reinterpret_cast<const Tail*>(reinterpret_cast<const char*>(object) + shape.instanceSize) - 1;
  return alignObjectSize(size_t{shape.instanceSize} + tail->bytes);
}

[[nodiscard]] inline size_t objectSize(const Object* object) { return objectSize(object, object->shape()); }

}  // namespace gc
