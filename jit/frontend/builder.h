// Appends nodes to the graph for the parser. As it goes it folds constants, shares equal nodes (value numbering) and
// decides conditions from the facts that dominate the current block. All the scopes of a compilation use one Builder.
#pragma once

#include <unordered_map>

#include "jit/frontend/compilation.h"
#include "jit/frontend/method_shape.h"
#include "jit/ir/facts.h"
#include "vm/model/class.h"

namespace jit {

class InliningPolicy;

// Likelihoods for branches that have no profile.
constexpr float kAlmostNever = 0.001F;
constexpr float kEvenOdds = 0.5F;
constexpr float kAlmostAlways = 0.999F;

Type typeOf(vm::Type type);
Access accessOf(vm::Type type);
// Whether an instance field keeps the value that its constructor gave it.
bool isConstantField(const vm::Field& field);

class Builder {
 public:
  Builder(Compilation& compilation, InliningPolicy& inlining)
      : compilation(compilation),
        inlining(inlining),
        graph(compilation.graph),
        block(graph.entry()),
        facts_(graph.arena) {}

  Compilation& compilation;
  InliningPolicy& inlining;
  Graph& graph;
  Block* block;  // null after a terminator

  [[nodiscard]] bool isOptimizing() const { return compilation.tier == Tier::Optimized; }
  [[nodiscard]] const MethodShape& shapeOf(const vm::Method& method) const { return compilation.shapes.of(method); }

  Node* add(Node* node);
  Node* emit(Op op, Type type, std::initializer_list<Node*> inputs) { return add(graph.make(op, type, inputs)); }
  // The call is in no block yet, so that its frame state can be set first.
  Node* makeCall(const Callee& callee, Type result, std::span<Node* const> arguments);
  void addToProfile(Op op, const void* slot, std::initializer_list<Node*> inputs = {});
  void countDown(const int32_t* budget, FrameState* state);
  Node* binary(Op op, Node* a, Node* b) { return emit(op, a->type, {a, b}); }
  Node* convert(Type type, Node* value) { return emit(Op::Convert, type, {value}); }
  Node* extend(Access access, Node* value);
  // Truncates an int to what a field, element or result of the type can hold.
  Node* narrow(vm::Type type, Node* value);
  Node* select(const Condition& condition, Node* ifTrue, Node* ifFalse);
  Node* truthOf(const Condition& condition) { return select(condition, graph.i32(1), graph.i32(0)); }

  struct Address {
    Node* base;
    size_t offset;
    Alias alias;
    Stamp needs;  // what the caller knows to be true of the base here, and the access relies on
    Node* index = nullptr;
    uint8_t scale = 0;
    MemoryOrder order = MemoryOrder::Plain;
    bool isFinalField = false;
    BarrierPoint loadBarrier = BarrierPoint::OnLoad;
  };
  static Address fieldOf(Node* holder, const vm::Field& field);
  static Address elementOf(Node* array, Node* index, Access access);
  // The stamp of the arrays whose elements are accessed as `element`.
  static Stamp arrayOf(Access element);
  // An access to a reference in the heap gets the barriers of the collector's policy.
  Node* load(Access access, const Address& address, Stamp stamp = {});
  Node* store(Access access, const Address& address, Node* value);
  Node* updateAtomically(Op op, Access access, const Address& address, std::span<Node* const> operands);
  void copyElements(Node* source, Node* from, Node* target, Node* to, Node* count, Access access);
  // Ends the construction of `object`, if its class `type` declares or inherits a final field.
  void freezeFinalFields(const vm::Class& type, Node* object);
  Node* loadMetadata(Node* base, size_t offset, Access access = Access::I32, Stamp stamp = {}) {
    return load(access, {base, offset, Alias::Immutable, kNonNull}, stamp);
  }
  // These two access a reference that the VM keeps outside the heap, where it is a full pointer and not compressed.
  Node* loadRoot(Node* base, size_t offset, Alias alias);
  void storeRoot(Node* base, size_t offset, Node* value);
  Node* lengthOf(Node* array);
  Node* classOf(Node* object) {
    return load(Access::I32, {object, kClassOffset, Alias::Immutable, kNonNull}, kNonNull);
  }
  Node* elementClassOf(Node* referenceArray);
  Node* newArray(Node* type, Access element, Node* length, FrameState* state);

  // The most refined version of the value that is available in the current block: a Guard, a Pi or the value itself.
  Node* refine(Node* value) const { return facts_.refine(value, block); }
  // The value with a stamp that is true here, for a reason that the graph may not show: the bytecode verifier has
  // proved it, or a check that the parser has made. If need be, that takes a Pi which is anchored here.
  Node* assume(Node* value, const Stamp& stamp);
  // The same for a stamp that tests have established on each path into the current block.
  void refineTo(Node* value, const Stamp& stamp);
  [[nodiscard]] std::optional<bool> decide(const Condition& condition) const;
  [[nodiscard]] IntRange rangeOf(Node* value) const { return facts_.rangeOf(value, block); }
  // If a guard on the condition is known to pass, the refined value that it would yield; otherwise null.
  Node* ifProved(const Condition& condition);
  Node* guard(const Condition& condition, Reason reason, FrameState* state);
  struct Fork {
    Block* ifTrue;  // either is null if it cannot happen
    Block* ifFalse;
  };
  Fork fork(Condition condition, float likelihood);
  // A branch whose `ifTrue` is never taken. The parser gets a block to go on in, which a later pass removes.
  Fork forkWithDeadPath();
  void terminate(Op op, std::initializer_list<Node*> inputs = {}, FrameState* state = nullptr,
                 Reason reason = Reason::Uncounted);
  // Makes the blocks, which have no terminators yet, jump to a new current block. A single block just becomes current.
  void join(std::span<Block* const> blocks);
  // The value that is `values[i]` when the current block is reached from the i-th of those it joined.
  Node* merge(std::span<Node* const> values);

  // heap_constants.cpp
  Node* constant(vm::Ref<vm::Object> object);
  Node* classConstant(vm::Class& type);
  [[nodiscard]] vm::Ref<vm::Object> objectOf(Node* value) const;  // null unless it is a constant
  // The value of a field or element that can no longer change, or null.
  Node* foldField(const vm::Field& field, Node* holder);
  Node* foldElement(Node* array, Node* index, Access access);
  // What the bytecode verifier guarantees of a value that the class `user` declares with this descriptor.
  Stamp declaredStamp(const vm::Class& user, std::string_view descriptor);
  Stamp declaredStamp(vm::Class* type);
  void noteFinalStore(Node* holder, const vm::Field& field, Node* value);
  // The result of a wrapper class's valueOf. Null if the class has no cache of boxes, or has not filled it yet.
  Node* box(vm::Class& wrapper, Node* value, FrameState* state);

 private:
  Node* knownValueOf(const vm::Field& field, Node* holder);
  Node* read(vm::Ref<vm::Object> holder, size_t offset, Access access);
  Node* pin(Node* value, const Stamp& stamp);
  Node* makeAccess(Op op, Type type, Access access, const Address& address, std::span<Node* const> operands = {});
  void addBarrier(BarrierPoint point, const Node* access, Node* value);
  Node* keepLoadBarrier(const Address& address, Node* folded);
  Node* subjectOf(const Condition& condition);
  Block* enterUnder(Block* successor, const Condition& condition);

  Facts facts_;
  ValueTable values_;

  // Of constant arrays that were read from @Stable fields: how many of their dimensions are stable.
  std::unordered_map<const Node*, size_t> stableDimensions_;

  struct FinalStore {
    Node* value;
    Block* block;
  };
  std::unordered_map<uint64_t, FinalStore> finalStores_;  // into objects that this code allocates, by node and field
};

}  // namespace jit
