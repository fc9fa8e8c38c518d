// Barriers: the work that a collector needs done when the program reads or writes a reference in the heap. A policy
// describes its barriers once, as the plain data below. C++ runs them through gc/access.h, and the compiler reads the
// same data to decide what to emit.
#pragma once

#include <cstdint>

#include "gc/object.h"
#include "port/address_map.h"

namespace gc {

// The card table has one byte for each 512 bytes of heap. A dirty card may hold a reference to a young object.
constexpr unsigned kCardShift = 9;
constexpr uint8_t kDirtyCard = 1;

// The card mark, for the slot at `address`. The runtime passes a machine that executes each step, and the compiler
// passes one that builds IR for it. setFlag writes the byte 1 to the address `index + displacement`, unless it is there
// already. One cache line holds the cards of 32 KB of heap, so threads that wrote each time would take that line from
// one another, even when they share no object. When it does write, it also adds 1 to Mutator::cardsDirtied.
template <typename Machine, typename Value>
void markCard(Machine& machine, Value address) {
  static_assert(kDirtyCard == 1);
  machine.setFlag(machine.shiftRight(address, kCardShift), port::kCardTableRange.start);
}

enum class BarrierKind : uint8_t {
  None,      // the access needs nothing more
  MarkCard,  // markCard for each slot that was written, after the write
  Call,      // only the barrier's function knows what to do
};

// A longer array never counts as a new holder. Making its barriers up would take the next pause too long.
constexpr int32_t kLongestNewHolder = 1024;

inline bool isTooLongForNewHolder(const Object* object) {
  return object->shape().kind == ShapeKind::ReferenceArray &&
         static_cast<const Array*>(object)->length > kLongestNewHolder;
}

// When the compiler may leave a barrier out. The defaults allow nothing.
struct Omissions {
  bool forNull = false;        // the value that is stored is null
  bool forNewHolder = false;   // no safepoint, and so no other allocation, has come since the holder was allocated
  bool whenRepeated = false;   // the same barrier runs for the same slot, with no safepoint between the two
  bool withItsAccess = false;  // the access is gone: a folded or repeated load, a dead store, an eliminated object

  bool operator==(const Omissions&) const = default;
};

// Every function here is a leaf: it neither collects, throws nor waits for a safepoint, so compiled code calls it
// without a frame state. A holder is null only if Unsafe has named a slot by its address.
template <typename Function>
struct Barrier {
  BarrierKind kind = BarrierKind::None;
  Function* function = nullptr;
  Omissions mayOmit{};

  bool operator==(const Barrier&) const = default;
};

// `value` is the reference that is being stored, or the one that was just loaded.
using SlotFunction = void(Object* holder, CompressedRef* slot, Object* value);
// Copies elements between arrays of references. The ranges may overlap, and neither bounds nor types are checked.
using CopyFunction = void(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t count);
// Runs after the bytes of `original` have been copied to the new object `copy`, before the next safepoint.
using CloneFunction = void(Object* original, Object* copy);
// These two are sequentially consistent, and return what the slot held.
using CompareAndExchangeFunction = Object*(Object* holder, CompressedRef* slot, Object* expected, Object* value);
using ExchangeFunction = Object*(Object* holder, CompressedRef* slot, Object* value);

using SlotBarrier = Barrier<SlotFunction>;

// These build each larger operation from the active barriers for single slots, so they are right for any policy.
CopyFunction copyEachElement;
CloneFunction cloneEachSlot;
CompareAndExchangeFunction compareAndExchangeSlot;
ExchangeFunction exchangeSlot;
// These copy all the elements at once, and are right only if no barrier needs to see a single slot.
CopyFunction copyElements;
CopyFunction copyElementsAndMarkCards;

struct Barriers {
  // The barriers for one slot have a function only if their kind is Call. Only afterStore may be MarkCard.
  SlotBarrier beforeStore{};  // the slot still holds the old value, which snapshot-at-the-beginning marking must see
  SlotBarrier afterStore{};
  SlotBarrier onLoad{};
  SlotBarrier onReferent{};  // replaces onLoad when the program takes the referent out of a java.lang.ref.Reference

  // The larger operations always have a function, which does the whole operation with its barriers. A kind other than
  // Call tells the compiler that it may do the operation inline instead, followed by card marks or by nothing.
  Barrier<CopyFunction> copy{BarrierKind::Call, copyEachElement};
  Barrier<CloneFunction> clone{BarrierKind::Call, cloneEachSlot};
  Barrier<CompareAndExchangeFunction> compareAndExchange{BarrierKind::Call, compareAndExchangeSlot};
  Barrier<ExchangeFunction> exchange{BarrierKind::Call, exchangeSlot};

  // The barrier for a load that may or may not read a referent, as one through Unsafe, reflection or JNI may.
  [[nodiscard]] SlotBarrier onLoadOfAnySlot() const;

  bool operator==(const Barriers&) const = default;
};

constexpr Omissions kAlwaysOmitted{.forNull = true, .forNewHolder = true, .whenRepeated = true, .withItsAccess = true};

// For a policy that traces the whole heap while the world is stopped.
inline constexpr Barriers kNoBarriers{
    .beforeStore = {.mayOmit = kAlwaysOmitted},
    .afterStore = {.mayOmit = kAlwaysOmitted},
    .onLoad = {.mayOmit = kAlwaysOmitted},
    .onReferent = {.mayOmit = kAlwaysOmitted},
    .copy = {BarrierKind::None, copyElements, kAlwaysOmitted},
    .clone = {BarrierKind::None, cloneEachSlot, kAlwaysOmitted},
    .compareAndExchange = {BarrierKind::None, compareAndExchangeSlot, kAlwaysOmitted},
    .exchange = {BarrierKind::None, exchangeSlot, kAlwaysOmitted},
};

// For a generational policy, which must find the old objects that refer to young ones. Null is not young, and cards are
// cleaned only at a safepoint, so a store of null and a second mark can be omitted. A new holder is either young or has
// its cards dirtied when TenureSpace notes it, so its first stores need no mark, and neither does a short clone.
inline constexpr Barriers kCardBarriers = [] {
  Barriers barriers = kNoBarriers;
  barriers.afterStore.kind = BarrierKind::MarkCard;
  barriers.copy = {BarrierKind::MarkCard, copyElementsAndMarkCards, kAlwaysOmitted};
  barriers.compareAndExchange.kind = barriers.exchange.kind = BarrierKind::MarkCard;
  return barriers;
}();

// Says whether some barriers equal kNoBarriers, equal kCardBarriers, or are a policy's own.
enum class BarrierSet : uint8_t { None, Cards, Other };

// The barriers of the process's heap. Its policy activates them, and they do not change while the heap exists.
extern constinit Barriers activeBarriers;
extern constinit BarrierSet activeBarrierSet;
void activate(const Barriers& barriers);

}  // namespace gc
