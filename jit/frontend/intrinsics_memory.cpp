// Intrinsics that copy and compare arrays, and Unsafe's accesses.
#include "gc/access.h"
#include "jit/frontend/intrinsics.h"
#include "jit/library/runtime_calls.h"
#include "vm/known/special_members.h"

namespace jit {
namespace {

// The class itself for an array of primitives, Object[] for one of references, and otherwise null.
vm::Class* kindOfArray(vm::Class* type) {
  if (type == nullptr || !type->isArray()) return nullptr;
  return type->component->isPrimitive() ? type : vm::coreClasses.objectArray;
}

MemoryOrder orderOf(vm::UnsafeAccess::Mode mode) {
  switch (mode) {
    case vm::UnsafeAccess::Mode::Plain:
      return MemoryOrder::Plain;
    case vm::UnsafeAccess::Mode::Opaque:
      return MemoryOrder::Opaque;
    case vm::UnsafeAccess::Mode::Acquire:
      return MemoryOrder::Acquire;
    case vm::UnsafeAccess::Mode::Release:
      return MemoryOrder::Release;
    default:
      return MemoryOrder::Volatile;
  }
}

Op operationOf(vm::UnsafeAccess::Operation operation) {
  switch (operation) {
    case vm::UnsafeAccess::Operation::Get:
      return Op::Load;
    case vm::UnsafeAccess::Operation::Put:
      return Op::Store;
    case vm::UnsafeAccess::Operation::CompareAndSet:
      return Op::CompareAndSet;
    case vm::UnsafeAccess::Operation::CompareAndExchange:
      return Op::CompareExchange;
    case vm::UnsafeAccess::Operation::GetAndAdd:
      return Op::FetchAdd;
    default:
      return Op::Exchange;
  }
}

// The ordinary field that lies at that offset in the object, if both are known well enough.
const vm::Field* fieldAt(const Node* object, const Node* offset, Access access) {
  if (!offset->isConst() || !object->stamp.nonNull) return nullptr;
  for (const vm::Class* type = object->stamp.klass; type != nullptr; type = type->superclass) {
    for (const vm::Field& field : type->fields) {
      if (field.access.isStatic() || field.offset != offset->bits()) continue;
      return accessOf(field.type) == access && !field.isReferent() && !vm::changesUnseen(field) ? &field : nullptr;
    }
  }
  return nullptr;
}

}  // namespace

// System.arraycopy(source, from, target, to, count). The copy is made inline if the kind of array is known or profiled.
bool Intrinsics::arraycopy() {
  vm::Class* type = kindOfArray(argument(0)->stamp.klass);
  if (type == nullptr) type = kindOfArray(argument(2)->stamp.klass);
  if (type == nullptr) {
    const Receivers sources = parser_.profileReceivers(arguments_[0]);
    if (!sources.seen.empty()) type = kindOfArray(sources.seen[0].type);
  }
  if (type == nullptr) {
    unusual_.push_back(std::exchange(builder_.block, nullptr));
    return true;
  }
  for (const size_t index : {0, 2}) {
    if (!proceedIfNotNull(index) || !proceedIf({Cond::InstanceOf, argument(index), builder_.classConstant(*type)}))
      return true;
  }
  Node* source = builder_.assume(argument(0), instanceOf(*type));
  Node* target = builder_.assume(argument(2), instanceOf(*type));
  const Access access = accessOf(type->elementType());
  // No element needs a store check if the source's class is a subclass of the target's.
  if (access == Access::Ref && !(target->stamp.exact && target->stamp.klass == type) &&
      !proceedIf({Cond::Subclass, builder_.classOf(source), builder_.classOf(target)}))
    return true;
  Node* from = arguments_[1];
  Node* to = arguments_[3];
  Node* count = arguments_[4];
  // One test of the combined sign bits shows that none of the three is negative. Their sums then fit in 32 unsigned
  // bits.
  if (!proceedIf({Cond::Ge, builder_.binary(Op::Or, builder_.binary(Op::Or, from, to), count), graph_.i32(0)}) ||
      !proceedIf({Cond::BelowEq, builder_.binary(Op::Add, from, count), builder_.lengthOf(source)}) ||
      !proceedIf({Cond::BelowEq, builder_.binary(Op::Add, to, count), builder_.lengthOf(target)}))
    return true;
  builder_.copyElements(source, from, target, to, count, access);
  return true;
}

// StringUTF16.getChar and putChar treat a byte array as an array of chars. Their callers in the JDK have checked the
// index, and the Pi keeps the access below that check.
bool Intrinsics::utf16Access() {
  if (!maySpeculate()) return false;
  Node* array = byteArray(0);
  Builder::Address address = Builder::elementOf(array, builder_.emit(Op::Pi, Type::I32, {arguments_[1]}), Access::I8);
  address.scale = 1;
  if (arguments_.size() == 2) return yield(builder_.load(Access::U16, address));
  builder_.store(Access::U16, address, arguments_[2]);
  return true;
}

Node* Intrinsics::mismatch(Node* a, Node* aOffset, Node* b, Node* bOffset, Node* bytes) {
  return builder_.emit(Op::Mismatch, Type::I32, {a, aOffset, b, bOffset, bytes});
}

bool Intrinsics::bytesEqual() {
  constexpr float kSameLengthLikelihood = 0.7F;
  if (!maySpeculate()) return false;
  Node* a = byteArray(0);
  Node* b = byteArray(1);
  Node* length = builder_.lengthOf(a);
  const Builder::Fork fork = builder_.fork({Cond::Eq, length, builder_.lengthOf(b)}, kSameLengthLikelihood);
  if (fork.ifFalse != nullptr) tested_.push_back({fork.ifFalse, graph_.i32(0)});
  if (fork.ifTrue == nullptr) return true;
  builder_.block = fork.ifTrue;
  Node* start = graph_.i64(gc::Array::kElementsOffset);
  Node* equal = builder_.truthOf({Cond::Lt, mismatch(a, start, b, start, length), graph_.i32(0)});
  tested_.push_back({std::exchange(builder_.block, nullptr), equal});
  return true;
}

// The first two arguments are the arrays of bytes, and have been tested for null.
bool Intrinsics::compareStrings(Access unit, Node* leftLength, Node* rightLength) {
  constexpr float kDifferenceLikelihood = 0.8F;
  Node* shift = graph_.i32(sizeShiftOf(unit));
  Node* start = graph_.i64(gc::Array::kElementsOffset);
  Node* bytes = builder_.binary(Op::Shl, builder_.binary(Op::Min, leftLength, rightLength), shift);
  Node* at = mismatch(argument(0), start, argument(1), start, bytes);
  const Builder::Fork fork = builder_.fork({Cond::Ge, at, graph_.i32(0)}, kDifferenceLikelihood);
  builder_.block = fork.ifTrue;
  at = builder_.emit(Op::Pi, Type::I32, {builder_.binary(Op::And, at, graph_.i32(-1 << sizeShiftOf(unit)))});
  auto unitOf = [&](size_t index) { return builder_.load(unit, Builder::elementOf(argument(index), at, Access::U8)); };
  tested_.push_back({fork.ifTrue, builder_.binary(Op::Sub, unitOf(0), unitOf(1))});
  builder_.block = fork.ifFalse;
  return yield(builder_.binary(Op::Sub, leftLength, rightLength));
}

bool Intrinsics::compareBytes() {
  if (!maySpeculate()) return false;
  Node* leftLength = builder_.lengthOf(byteArray(0));
  return compareStrings(Access::U8, leftLength, builder_.lengthOf(byteArray(1)));
}

// StringUTF16.compareValues(left, right, leftLength, rightLength), whose callers have checked the lengths.
bool Intrinsics::compareChars() {
  if (!maySpeculate()) return false;
  byteArray(0), byteArray(1);
  return compareStrings(Access::U16, arguments_[2], arguments_[3]);
}

// StringLatin1.indexOfChar(bytes, letter, from, end). Most searches are short, and a call would take most of their
// time. This looks at the first 32 bytes. It returns whether a path is left on which the answer lies further on.
bool Intrinsics::searchNearby() {
  constexpr int32_t kWindow = 16;
  constexpr float kFoundLikelihood = 0.7F;
  Node* letter = arguments_[1];
  Node* from = arguments_[2];
  if (!proceedIfNotNull(0)) return false;
  Node* length = builder_.lengthOf(argument(0));
  Node* end = arguments_.size() > 3 ? arguments_[3] : length;  // JDK 17 searches to the end
  if (!proceedIf({Cond::BelowEq, letter, graph_.i32(UINT8_MAX)}) || !proceedIf({Cond::BelowEq, end, length}) ||
      !proceedIf({Cond::BelowEq, from, end}))
    return false;
  Node* count = builder_.binary(Op::Sub, end, from);
  // Each window ends within the range. The bits for what lies before the range are shifted out.
  Node* matches = graph_.i64(0);
  for (const int32_t most : {kWindow, 2 * kWindow}) {
    Node* covered = builder_.binary(Op::Min, count, graph_.i32(most));
    Node* bits =
        builder_.emit(Op::MatchBytes, Type::I64, {argument(0), builder_.binary(Op::Add, from, covered), letter});
    matches = builder_.binary(Op::Or, matches, builder_.binary(Op::Shl, bits, covered));
  }
  matches = builder_.binary(Op::Shr, matches, graph_.i32(kWindow));
  const Builder::Fork fork = builder_.fork({Cond::Ne, matches, graph_.i64(0)}, kFoundLikelihood);
  builder_.block = fork.ifTrue;
  tested_.push_back(
      {fork.ifTrue, builder_.binary(Op::Add, from, builder_.emit(Op::TrailingZeros, Type::I32, {matches}))});
  builder_.block = fork.ifFalse;
  const Builder::Fork rest = builder_.fork({Cond::Le, count, graph_.i32(2 * kWindow)}, kFoundLikelihood);
  if (rest.ifTrue != nullptr) tested_.push_back({rest.ifTrue, graph_.i32(-1)});
  builder_.block = rest.ifFalse;
  return rest.ifFalse != nullptr;
}

// vectorizedMismatch(a, aOffset, b, bOffset, length, log2ElementSize) gives the index of the first difference. If there
// is none, it gives the complement of the number of elements left unchecked. Here that is ~0, which Mismatch yields.
bool Intrinsics::vectorizedMismatch() {
  constexpr int kLengthLimit = 1 << 27;  // so that the length in bytes fits in an int
  if (!maySpeculate()) return false;
  Node* shift = arguments_[5];
  require(Cond::Below, arguments_[4], graph_.i32(kLengthLimit));
  Node* at = mismatch(arguments_[0], arguments_[1], arguments_[2], arguments_[3],
                      builder_.binary(Op::Shl, arguments_[4], shift));
  if (!argument(0)->stamp.nonNull || !argument(2)->stamp.nonNull) parser_.checkAccessFault();
  return yield(builder_.binary(Op::Sar, at, shift));
}

// With a null base, the address may be past the end of a truncated mapped file. The fault must become an InternalError,
// which needs a frame state. The error is thrown as though by the call, so the state does not keep the address.
Node* Intrinsics::allowFault(Node* access) {
  if (access->place().access == Access::Ref || argument(1)->stamp.nonNull) return access;
  access->memory().fault = Fault::InTruncatedFile;
  access->state = parser_.stateInCall();
  return access;
}

// The arguments are the Unsafe itself, the base object, the offset, and then the operands.
bool Intrinsics::unsafeAccess() {
  const vm::UnsafeAccess& row = *vm::rowOf(method_.intrinsic).unsafeAccess;
  const Op op = operationOf(row.operation);
  // Memory may hold any byte where a boolean is read.
  const Access access = row.type == vm::Type::Boolean ? Access::U8 : accessOf(row.type);
  Builder::Address address{.base = argument(1),
                           .alias = Alias::Any,
                           .index = arguments_[2],
                           .order = orderOf(row.mode),
                           .loadBarrier = BarrierPoint::OnLoadOfAnySlot};
  // Method handles, variable handles and reflection reach fields this way. As a field's, the access can be optimised.
  if (const vm::Field* field =
          op == Op::Load || op == Op::Store ? fieldAt(address.base, address.index, access) : nullptr) {
    const MemoryOrder order = address.order;
    address = Builder::fieldOf(address.base, *field);
    address.order = order;
    if (op == Op::Load) return yield(builder_.load(access, address));
    builder_.store(access, address, arguments_[3]);
    return true;
  }
  if (op == Op::Load) {
    Node* value = allowFault(builder_.load(access, address));
    return yield(access == Access::U8 ? builder_.truthOf({Cond::Ne, value, graph_.i32(0)}) : value);
  }
  if (op == Op::Store) {
    if (address.order == MemoryOrder::Plain && address.base->isNull()) address.alias = Alias::OffHeap;
    // A store into an array of numbers, as a heap buffer makes, can change only the elements of such arrays.
    vm::Class* type = address.base->stamp.klass;
    if (address.order == MemoryOrder::Plain && access != Access::Ref && type != nullptr && type->isArray() &&
        type->component->isPrimitive() && (address.base->stamp.nonNull || maySpeculate())) {
      address.base = notNull(1);
      address.alias = elementAlias(accessOf(type->elementType()));
      address.needs = instanceOf(*type);
    }
    allowFault(builder_.store(access, address, arguments_[3]));
    return true;
  }
  address.order = MemoryOrder::Volatile;  // as in the interpreter, whatever weaker order the row would allow
  return updateAtomically(op, access, address);
}

bool Intrinsics::updateAtomically(Op op, Access access, const Builder::Address& address) {
  const std::span<Node* const> operands = std::span(arguments_).subspan(3);
  const gc::Barriers& barriers = *graph_.barriers;
  const gc::BarrierKind barrier = op == Op::Exchange ? barriers.exchange.kind : barriers.compareAndExchange.kind;
  if (access != Access::Ref || barrier != gc::BarrierKind::Call)
    return yield(allowFault(builder_.updateAtomically(op, access, address, operands)));
  const void* function =
      op == Op::Exchange ? entry(gc::HeapAccess::exchange) : entry(gc::HeapAccess::compareAndExchange);
  Node* found = parser_.callLeaf(function, Type::Ref, std::span(arguments_).subspan(1), true);
  return yield(op == Op::CompareAndSet ? builder_.truthOf({Cond::Eq, found, operands[0]}) : found);
}

}  // namespace jit
