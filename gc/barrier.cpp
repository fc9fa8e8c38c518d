// The operations on many slots, and the atomic ones, that policies can choose from.
#include "gc/barrier.h"

#include <algorithm>
#include <cstring>

#include "gc/access.h"
#include "gc/card_table.h"
#include "gc/object_model.h"
#include "port/check.h"

namespace gc {

constinit Barriers activeBarriers = kNoBarriers;
constinit BarrierSet activeBarrierSet = BarrierSet::None;

namespace {

size_t offsetOfElement(int32_t index) { return Array::kElementsOffset + index * sizeof(CompressedRef); }

// A shape lists every reference field except the referent, so a slot that is not listed is the referent.
bool isReferent(const Object* holder, const CompressedRef* slot) {
  if (holder == nullptr || holder->shape().kind != ShapeKind::Reference) return false;
  const Shape& shape = holder->shape();
  return !std::binary_search(shape.referenceOffsets, shape.referenceOffsets + shape.referenceCount,
                             addressOf(slot) - addressOf(holder));
}

void afterLoadOfAnySlot(Object* holder, CompressedRef* slot, Object* value) {
  HeapAccess::call(isReferent(holder, slot) ? activeBarriers.onReferent : activeBarriers.onLoad, holder, slot, value);
}

}  // namespace

void activate(const Barriers& barriers) {
  for (const SlotBarrier& barrier : {barriers.beforeStore, barriers.onLoad, barriers.onReferent})
    VM_CHECK(barrier.kind != BarrierKind::MarkCard);
  activeBarriers = barriers;
  activeBarrierSet = barriers == kCardBarriers ? BarrierSet::Cards
                     : barriers == kNoBarriers ? BarrierSet::None
                                               : BarrierSet::Other;
}

SlotBarrier Barriers::onLoadOfAnySlot() const {
  if (onLoad == onReferent) return onLoad;
  return {BarrierKind::Call,
          afterLoadOfAnySlot,
          {.withItsAccess = onLoad.mayOmit.withItsAccess && onReferent.mayOmit.withItsAccess}};
}

void copyEachElement(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t count) {
  // As in memmove: copy backwards if going forwards would overwrite elements that have not been read yet.
  const bool goesDown = source == target && sourceIndex < targetIndex;
  for (int32_t done = 0; done < count; ++done) {
    const int32_t i = goesDown ? count - 1 - done : done;
    HeapAccess::store(target, offsetOfElement(targetIndex + i),
                      HeapAccess::load(source, offsetOfElement(sourceIndex + i)));
  }
}

// The C library moves aligned data in units no smaller than its alignment, so no element is torn.
void copyElements(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t count) {
  std::memmove(&slotAt(target, offsetOfElement(targetIndex)), &slotAt(source, offsetOfElement(sourceIndex)),
               count * sizeof(CompressedRef));
}

void copyElementsAndMarkCards(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t count) {
  // Cards are cleaned only in pauses, so either order is right. This way, a scavenge that is asked for during a long
  // copy knows how many cards it would meet.
  dirtyCards(&slotAt(target, offsetOfElement(targetIndex)), count * sizeof(CompressedRef));
  copyElements(source, sourceIndex, target, targetIndex, count);
}

// The copy's slots held null before, so beforeStore has no old value to see.
void cloneEachSlot(Object* original, Object* copy) {
  forEachStrongSlot(copy, [&](CompressedRef& slot) {
    HeapAccess::call(activeBarriers.onLoad, original, &slotAt(original, addressOf(&slot) - addressOf(copy)),
                     slot.get());
    HeapAccess::runAfterStore(copy, &slot, slot.get());
  });
}

Object* compareAndExchangeSlot(Object* holder, CompressedRef* slot, Object* expected, Object* value) {
  HeapAccess::call(activeBarriers.beforeStore, holder, slot, value);
  Object* found = compareAndExchangeWithoutBarriers(*slot, expected, value);
  HeapAccess::call(activeBarriers.onLoad, holder, slot, found);
  if (found == expected) HeapAccess::runAfterStore(holder, slot, value);
  return found;
}

Object* exchangeSlot(Object* holder, CompressedRef* slot, Object* value) {
  HeapAccess::call(activeBarriers.beforeStore, holder, slot, value);
  Object* found = exchangeWithoutBarriers(*slot, value);
  HeapAccess::call(activeBarriers.onLoad, holder, slot, found);
  HeapAccess::runAfterStore(holder, slot, value);
  return found;
}

}  // namespace gc
