// How the collector's parts read, measure and move objects. It bypasses the barriers, so only gc/ may include it.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "gc/heap.h"
#include "gc/object.h"
#include "port/address_map.h"

namespace gc {

using port::AddressRange;

// Data that different workers write is aligned to this, to avoid false sharing.
constexpr size_t kCacheLineBytes = 64;
constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;

inline uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
inline Object* objectAt(uintptr_t address) { return reinterpret_cast<Object*>(address); }
inline void* memoryAt(uintptr_t address) { return reinterpret_cast<void*>(address); }
inline bool isEmpty(AddressRange range) { return range.start == range.end; }
inline void zero(AddressRange range) { std::memset(memoryAt(range.start), 0, range.size()); }
constexpr size_t subtractOrZero(size_t from, size_t amount) { return from > amount ? from - amount : 0; }

// An instance's identity hash comes from its address, so the first move after hashing adds a slot to store the hash in.
// An array stores its hash in its header from the start.
inline size_t hashSlotBytes() { return objectAlignment; }

inline bool isArray(const Shape& shape) { return shape.kind >= ShapeKind::ReferenceArray; }
inline bool growsWhenMoved(uint8_t flags) { return (flags & (kHashedFlag | kHashStoredFlag)) == kHashedFlag; }

// The bytes that the object occupies now, including any stored hash.
inline size_t heapSize(const Object* object) {
  const bool hasHashSlot =
      (__atomic_load_n(&object->flags, __ATOMIC_RELAXED) & kHashStoredFlag) != 0 && !isArray(object->shape());
  return objectSize(object) + (hasHashSlot ? hashSlotBytes() : 0);
}

inline size_t sizeAfterMove(const Object* object) {
  return heapSize(object) + (growsWhenMoved(object->flags) ? hashSlotBytes() : 0);
}

// Gives a moved object the hash that it had at `oldAddress`.
void storeHash(Object* moved, uintptr_t oldAddress);
// Call after every young object has moved: new objects at the same addresses will get other hashes.
void renewYoungHashes();

// Copies to `destination`, which may overlap the object from below and has sizeAfterMove bytes.
inline Object* moveObject(Object* object, uintptr_t destination) {
  Object* moved = objectAt(destination);
  std::memmove(moved, object, heapSize(object));
  if (growsWhenMoved(moved->flags)) storeHash(moved, addressOf(object));
  return moved;
}

// A copying collector overwrites the header of an evacuated object with a forwarding pointer: the low bit is set, and
// the high half is the compressed address of the copy. A real header's low bit is clear, because shapes are aligned.
inline uint64_t& headerOf(Object* object) { return object->at<uint64_t>(0); }
constexpr bool isForwarded(uint64_t header) { return (header & 1) != 0; }
constexpr CompressedRef forwardeeIn(uint64_t header) { return {static_cast<uint32_t>(header >> 32)}; }
constexpr uint64_t forwardingTo(CompressedRef copy) { return uint64_t{copy.bits} << 32 | 1; }

inline CompressedRef& slotAt(Object* object, size_t offset) {
  return *static_cast<CompressedRef*>(memoryAt(addressOf(object) + offset));
}

// The atomic instructions inside a policy's barriers of the same names. Each returns what the slot held.
inline Object* compareAndExchangeWithoutBarriers(CompressedRef& slot, const Object* expected, const Object* value) {
  const uint32_t found =
      __sync_val_compare_and_swap(&slot.bits, CompressedRef::of(expected).bits, CompressedRef::of(value).bits);
  return CompressedRef{found}.get();
}
inline Object* exchangeWithoutBarriers(CompressedRef& slot, const Object* value) {
  return CompressedRef{__atomic_exchange_n(&slot.bits, CompressedRef::of(value).bits, __ATOMIC_SEQ_CST)}.get();
}

struct SlotRun {
  CompressedRef* first;
  size_t count;
};

// The references that Shape::referenceOffsets does not list, other than a referent: elements, or those of a tail.
inline SlotRun slotRunOf(Object* object, const Shape& shape) {
  if (shape.kind == ShapeKind::ReferenceArray) {
    return {&slotAt(object, Array::kElementsOffset), static_cast<uint32_t>(static_cast<Array*>(object)->length)};
  }
  if (shape.kind != ShapeKind::Extensible) return {};
  return {&slotAt(object, shape.instanceSize), object->at<Tail>(shape.instanceSize - sizeof(Tail)).referenceCount};
}

// Visits every reference slot of the object except the referent of a Reference.
template <typename Visit>
void forEachStrongSlot(Object* object, Visit&& visit) {
  const Shape& shape = object->shape();
  if (!isArray(shape)) {
    for (uint32_t i = 0; i < shape.referenceCount; ++i) visit(slotAt(object, shape.referenceOffsets[i]));
  }
  const SlotRun run = slotRunOf(object, shape);
  for (size_t i = 0; i < run.count; ++i) visit(run.first[i]);
}

template <typename Visit>
void forEachSlot(Object* object, uint32_t referentOffset, Visit&& visit) {
  forEachStrongSlot(object, visit);
  if (object->shape().kind == ShapeKind::Reference) visit(slotAt(object, referentOffset));
}

// A visitor that replaces each reference, other than null, with `update(object)`.
template <typename Update>
class UpdatingVisitor : public SlotVisitor {
 public:
  explicit UpdatingVisitor(Update update) : update_(update) {}

  void visit(Object*& slot) override {
    if (slot == nullptr) return;
    Object* updated = update_(slot);
    if (updated != slot) slot = updated;
  }
  void visit(CompressedRef& slot) override {
    if (slot.bits == 0) return;
    Object* updated = update_(slot.get());
    if (updated != slot.get()) slot = CompressedRef::of(updated);
  }

 private:
  Update update_;
};

}  // namespace gc
