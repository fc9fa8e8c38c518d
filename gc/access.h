// The access interface: the only path by which code outside the collector reads or writes a reference in the heap.
// Object::at refuses to give out a slot, so no caller can forget a barrier.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gc/barrier.h"
#include "gc/client.h"
#include "gc/object.h"
#include "port/lock_order.h"

namespace gc {

enum class MemoryOrder : uint8_t {
  Plain,           // an ordinary field or element
  AcquireRelease,  // a load acquires, and a store releases
  Sequential,      // a volatile variable
};

// The Machine for markCard (gc/barrier.h) that executes each step at once.
struct ExecutingMachine {
  static uintptr_t shiftRight(uintptr_t value, unsigned bits) { return value >> bits; }
  static void setFlag(uintptr_t index, uintptr_t displacement) {
    auto* flag = reinterpret_cast<uint8_t*>(index + displacement);
    if (__atomic_load_n(flag, __ATOMIC_RELAXED) != 1) [[unlikely]] {
      __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
      countDirtiedCards(1);
    }
  }
};

inline void dirtyCard(const CompressedRef* slot) {
  ExecutingMachine machine;
  markCard(machine, reinterpret_cast<uintptr_t>(slot));
}

// A slot is named by its holder and its offset in bytes. No function here reaches a safepoint.
//
// Most code uses HeapAccess, which tests the active barriers as it runs. The interpreter's handlers are instantiated
// through withFixedBarriers, so that under the usual policies those tests are folded away.
template <const Barriers& TheBarriers>
class AccessWith {
 public:
  template <MemoryOrder Order = MemoryOrder::Plain>
  [[nodiscard]] static Object* load(Object* holder, size_t offset) {
    return loadAndRun<Order>(TheBarriers.onLoad, holder, offset);
  }

  // For Reference.get, whose result the program may keep. Reference.refersTo keeps nothing, and uses `load`.
  [[nodiscard]] static Object* loadReferent(Object* holder, size_t offset) {
    return loadAndRun<MemoryOrder::Plain>(TheBarriers.onReferent, holder, offset);
  }

  // For a caller that cannot tell whether the slot is a referent.
  template <MemoryOrder Order = MemoryOrder::Plain>
  [[nodiscard]] static Object* loadAnySlot(Object* holder, size_t offset) {
    if (TheBarriers.onReferent.kind == BarrierKind::None && TheBarriers.onLoad.kind == BarrierKind::None) [[likely]]
      return read<Order>(slotOf(holder, offset));
    return loadAndRun<Order>(TheBarriers.onLoadOfAnySlot(), holder, offset);
  }

  // Reads a slot on behalf of a heap dump or of the compiler. The program has made no access, so no barrier runs.
  [[nodiscard]] static Object* peek(Object* holder, size_t offset) { return slotOf(holder, offset)->get(); }

  template <MemoryOrder Order = MemoryOrder::Plain>
  static void store(Object* holder, size_t offset, Object* value) {
    CompressedRef* slot = slotOf(holder, offset);
    call(TheBarriers.beforeStore, holder, slot, value);
    // Even a plain store releases, so that a collector that reads the slot meanwhile finds the value's header written.
    __atomic_store_n(&slot->bits, CompressedRef::of(value).bits,
                     Order == MemoryOrder::Sequential ? __ATOMIC_SEQ_CST : __ATOMIC_RELEASE);
    runAfterStore(holder, slot, value);
  }

  static Object* compareAndExchange(Object* holder, size_t offset, Object* expected, Object* value) {
    return callLeaf(TheBarriers.compareAndExchange, holder, slotOf(holder, offset), expected, value);
  }

  static Object* exchange(Object* holder, size_t offset, Object* value) {
    return callLeaf(TheBarriers.exchange, holder, slotOf(holder, offset), value);
  }

  // The ranges may overlap. The caller has checked the bounds, and that the target can hold every element.
  static void copy(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t count) {
    callLeaf(TheBarriers.copy, source, sourceIndex, target, targetIndex, count);
  }

  // Fills a new object, which has its header and any length, from an original of the same shape and of `bytes` in all.
  static void clone(Object* original, Object* copy, size_t bytes) {
    if (TheBarriers.clone.kind == BarrierKind::None && isTooLongForNewHolder(original)) [[unlikely]]
      return AccessWith::copy(original, 0, copy, 0, static_cast<Array*>(original)->length);
    const size_t start = original->shape().kind >= ShapeKind::ReferenceArray ? Array::kElementsOffset : sizeof(Object);
    __builtin_memcpy(&copy->at<char>(start), &original->at<char>(start), bytes - start);
    if (TheBarriers.clone.kind != BarrierKind::None) [[unlikely]]
      callLeaf(TheBarriers.clone, original, copy);
  }

  // The steps from which gc/barrier.cpp builds the larger operations. Code outside gc/ cannot obtain a slot to pass to
  // them.
  static void call(const SlotBarrier& barrier, Object* holder, CompressedRef* slot, Object* value) {
    if (barrier.kind == BarrierKind::Call) [[unlikely]]
      callLeaf(barrier, holder, slot, value);
  }
  static void runAfterStore(Object* holder, CompressedRef* slot, Object* value) {
    if (TheBarriers.afterStore.kind == BarrierKind::MarkCard) [[likely]]
      return dirtyCard(slot);
    call(TheBarriers.afterStore, holder, slot, value);
  }

 private:
  template <typename Function, typename... Arguments>
  static auto callLeaf(const Barrier<Function>& barrier, Arguments... arguments) {
    const port::NoSafepointScope noSafepoint;
    return barrier.function(arguments...);
  }

  static CompressedRef* slotOf(Object* holder, size_t offset) {
    return reinterpret_cast<CompressedRef*>(reinterpret_cast<uintptr_t>(holder) + offset);
  }

  template <MemoryOrder Order>
  static Object* read(const CompressedRef* slot) {
    if constexpr (Order == MemoryOrder::Plain) return slot->get();
    return CompressedRef{__atomic_load_n(&slot->bits, __ATOMIC_SEQ_CST)}.get();
  }

  template <MemoryOrder Order>
  static Object* loadAndRun(const SlotBarrier& barrier, Object* holder, size_t offset) {
    CompressedRef* slot = slotOf(holder, offset);
    Object* value = read<Order>(slot);
    call(barrier, holder, slot, value);
    return value;
  }
};

using HeapAccess = AccessWith<activeBarriers>;

// Returns `choose.operator()<Access>()`, where Access behaves as HeapAccess does but is specialised if it can be.
template <typename Choose>
auto withFixedBarriers(Choose choose) {
  switch (activeBarrierSet) {
    case BarrierSet::Cards:
      return choose.template operator()<AccessWith<kCardBarriers>>();
    case BarrierSet::None:
      return choose.template operator()<AccessWith<kNoBarriers>>();
    default:
      return choose.template operator()<HeapAccess>();
  }
}

}  // namespace gc
