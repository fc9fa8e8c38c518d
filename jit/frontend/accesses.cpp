// Builds accesses to memory. Every access is made here, so none can lack the proof of its base, its memory order, or
// the barriers that the collector's policy asks for.
#include "jit/frontend/builder.h"
#include "jit/ir/barriers.h"
#include "jit/library/runtime_calls.h"
#include "vm/classes/loading.h"
#include "vm/known/special_members.h"

namespace jit {
namespace {

MemoryOrder orderOf(const vm::Field& field) {
  if (field.access.isVolatile()) return MemoryOrder::Volatile;
  return vm::changesUnseen(field) ? MemoryOrder::Opaque : MemoryOrder::Plain;
}

}  // namespace

Builder::Address Builder::fieldOf(Node* holder, const vm::Field& field) {
  return {.base = holder,
          .offset = field.offset,
          .alias = static_cast<Alias>(vm::lowAddress(&field)),
          .needs = instanceOf(field.access.isStatic() ? *vm::coreClasses.classClass : *field.holder),
          .order = orderOf(field),
          .loadBarrier = field.isReferent() ? BarrierPoint::OnReferent : BarrierPoint::OnLoad};
}

Stamp Builder::arrayOf(Access element) {
  if (element == Access::Ref) return instanceOf(*vm::coreClasses.objectArray);
  if (sizeShiftOf(element) == 0) return instanceOf(ArrayKind::Bytes);
  const auto* type = std::find_if(std::begin(vm::kOpcodeTypes), std::end(vm::kOpcodeTypes),
                                  [=](vm::Type each) { return accessOf(each) == element; });
  return instanceOf(vm::primitiveArrayClass(*type));
}

Builder::Address Builder::elementOf(Node* array, Node* index, Access access) {
  return {array, gc::Array::kElementsOffset, elementAlias(access), arrayOf(access), index, sizeShiftOf(access)};
}

Node* Builder::makeAccess(Op op, Type type, Access access, const Address& address, std::span<Node* const> operands) {
  Node* base = address.base->type == Type::Ref ? assume(address.base, address.needs) : address.base;
  Node* node = graph.makeAccess(op, type, base, address.index, operands);
  node->place() = {static_cast<int32_t>(address.offset), address.alias, access, address.scale};
  node->memory().order = address.order;
  node->memory().isFinalField = address.isFinalField;
  node->memory().needs = address.needs;
  return node;
}

void Builder::addBarrier(BarrierPoint point, const Node* access, Node* value) {
  if (Node* barrier = makeBarrier(graph, point, access, value)) block->append(barrier);
}

Node* Builder::load(Access access, const Address& address, Stamp stamp) {
  Node* node = makeAccess(Op::Load, typeOf(access), access, address);
  node->stamp = stamp;
  Node* value = add(node);
  addBarrier(address.loadBarrier, node, value);
  return value;
}

// The value of a load is known while compiling, but a policy that must see every access still gets its barrier.
Node* Builder::keepLoadBarrier(const Address& address, Node* folded) {
  if (folded != nullptr && folded->type == Type::Ref && mustSeeEveryAccess(graph))
    addBarrier(address.loadBarrier, makeAccess(Op::Load, Type::Ref, Access::Ref, address), folded);
  return folded;
}

Node* Builder::store(Access access, const Address& address, Node* value) {
  Node* node = makeAccess(Op::Store, Type::Void, access, address, {&value, 1});
  addBarrier(BarrierPoint::BeforeStore, node, value);
  add(node);
  addBarrier(BarrierPoint::AfterStore, node, value);
  return node;
}

// For a reference, the caller must have checked that the policy's barrier allows the update to be made inline.
Node* Builder::updateAtomically(Op op, Access access, const Address& address, std::span<Node* const> operands) {
  Node* node = add(makeAccess(op, op == Op::CompareAndSet ? Type::I32 : typeOf(access), access, address, operands));
  addBarrier(BarrierPoint::AfterStore, node, operands.back());
  return node;
}

// The barrier is made even if the target has just been allocated. Passes may yet put another allocation in between, so
// only the barriers pass, which runs last, can decide to omit it.
void Builder::copyElements(Node* source, Node* from, Node* target, Node* to, Node* count, Access access) {
  const auto& barrier = graph.barriers->copy;
  if (access == Access::Ref && barrier.kind == gc::BarrierKind::Call) {
    const Callee callee{.function = entry(barrier.function), .kind = CallKind::Leaf, .touchesHeap = true};
    add(makeCall(callee, Type::Void, std::array{source, from, target, to, count}));
    return;
  }
  emit(Op::CopyArray, Type::Void, {source, from, target, to, count})->elements().access = access;
  if (access == Access::Ref && barrier.kind == gc::BarrierKind::MarkCard)
    emit(Op::RangeBarrier, Type::Void, {target, to, count});
}

void Builder::freezeFinalFields(const vm::Class& type, Node* object) {
  auto isFinal = [](const vm::Field& field) { return field.access.isFinal() && !field.access.isStatic(); };
  const vm::Class* holder = &type;
  while (holder != nullptr && std::ranges::none_of(holder->fields, isFinal)) holder = holder->superclass;
  if (holder != nullptr) emit(Op::Freeze, Type::Void, {object});
}

Node* Builder::loadRoot(Node* base, size_t offset, Alias alias) {
  return emit(Op::Encode, Type::Ref, {add(makeAccess(Op::Load, Type::Ptr, Access::I64, {base, offset, alias}))});
}

void Builder::storeRoot(Node* base, size_t offset, Node* value) {
  store(Access::I64, {base, offset, Alias::VmState}, emit(Op::Decode, Type::Ptr, {value}));
}

Node* Builder::lengthOf(Node* array) {
  if (const vm::Ref<vm::Object> known = objectOf(array); known && known->type().isArray())
    return graph.i32(known.as<vm::Array>()->length);
  return load(Access::I32, {array, kLengthOffset, Alias::Immutable, instanceOf(ArrayKind::Any)});
}

// Class::component is null unless the class is an array's, so the second load must not move above the proof of that.
// The loaded class therefore carries the array's stamp, which the second load needs.
Node* Builder::elementClassOf(Node* referenceArray) {
  const Stamp stamp = arrayOf(Access::Ref);
  Node* type = load(Access::I32, {referenceArray, kClassOffset, Alias::Immutable, stamp}, stamp);
  return load(Access::I32, {type, offsetof(vm::Class, component), Alias::Immutable, stamp}, kNonNull);
}

}  // namespace jit
