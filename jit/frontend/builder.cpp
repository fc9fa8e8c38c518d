#include "jit/frontend/builder.h"

namespace jit {

Access accessOf(vm::Type type) {
  switch (type) {
    case vm::Type::Boolean:
    case vm::Type::Byte:
      return Access::I8;
    case vm::Type::Char:
      return Access::U16;
    case vm::Type::Short:
      return Access::I16;
    case vm::Type::Int:
      return Access::I32;
    case vm::Type::Long:
      return Access::I64;
    case vm::Type::Float:
      return Access::F32;
    case vm::Type::Double:
      return Access::F64;
    case vm::Type::Reference:
      return Access::Ref;
    case vm::Type::Void:
      break;
  }
  return Access::None;
}

Type typeOf(vm::Type type) { return typeOf(accessOf(type)); }

Node* Builder::add(Node* node) {
  if (Node* folded = fold(graph, node); folded != node) return folded;
  if (ValueTable::accepts(node)) {
    if (Node* shared = values_.share(node, block); shared != node) return shared;
  }
  block->append(node);
  return node;
}

Node* Builder::makeCall(const Callee& callee, Type result, std::span<Node* const> arguments) {
  Node* call = graph.make(Op::Call, result, arguments);
  call->callee() = callee;
  return call;
}

void Builder::addToProfile(Op op, const void* slot, std::initializer_list<Node*> inputs) {
  emit(op, Type::Void, inputs)->profileSlot().address = vm::lowAddress(slot);
}

void Builder::countDown(const int32_t* budget, FrameState* state) {
  Node* node = emit(Op::CountDown, Type::Void, {});
  node->charge() = {{vm::lowAddress(budget)}, 1};
  node->state = state;
}

Node* Builder::extend(Access access, Node* value) {
  Node* node = graph.make(Op::Extend, typeOf(access), {value});
  node->extension().from = access;
  return add(node);
}

Node* Builder::narrow(vm::Type type, Node* value) {
  if (type != vm::Type::Boolean)
    return value->type == Type::I32 && type != vm::Type::Int ? extend(accessOf(type), value) : value;
  const IntRange range = rangeOf(value);
  return range.low >= 0 && range.high <= 1 ? value : binary(Op::And, value, graph.i32(1));
}

Node* Builder::select(const Condition& condition, Node* ifTrue, Node* ifFalse) {
  if (const std::optional<bool> known = decide(condition)) return *known ? ifTrue : ifFalse;
  Node* node = graph.make(Op::Select, ifTrue->type, {condition.a, condition.b, ifTrue, ifFalse});
  node->test().cond = condition.cond;
  return add(node);
}

Node* Builder::newArray(Node* type, Access element, Node* length, FrameState* state) {
  Node* node = graph.make(Op::NewArray, Type::Ref, {length, type});
  node->elements().access = element;
  node->state = state;
  node->stamp = {type->constantClass(), type->constantClass() != nullptr, true};
  node->stamp = strengthen(node->stamp, arrayOf(element));
  return add(node);
}

// Makes a Pi that is anchored in the current block.
Node* Builder::pin(Node* value, const Stamp& stamp) {
  Node* pi = add(graph.makePi(value, stamp));
  if (pi->type == Type::Ref) facts_.addRefinement(pi);
  return pi;
}

Node* Builder::assume(Node* value, const Stamp& stamp) {
  if (value->proves(stamp)) return value;
  value = refine(value);
  if (value->proves(stamp)) return value;
  if (stamp.klass != nullptr) compilation.dependOn(*stamp.klass);
  Node* pi = pin(value, stamp);
  pi->refinement().isAssumed = true;
  return pi;
}

void Builder::refineTo(Node* value, const Stamp& stamp) {
  if (!refine(value)->proves(stamp)) pin(refine(value), stamp);
}

std::optional<bool> Builder::decide(const Condition& condition) const {
  const std::optional<Facts::Verdict> verdict =
      facts_.decide(simplify({condition.cond, refine(condition.a), condition.b}), block);
  return verdict ? std::optional(verdict->holds) : std::nullopt;
}

Node* Builder::ifProved(const Condition& condition) {
  Node* subject = refine(condition.a);
  const std::optional<Facts::Verdict> verdict = facts_.decide({condition.cond, subject, condition.b}, block);
  if (!verdict || !verdict->holds) return nullptr;
  if (subject->type != Type::Ref) return verdict->witness != nullptr ? verdict->witness : pin(subject, {});
  const Stamp stamp = refineStamp({condition.cond, subject, condition.b});
  return subject->proves(stamp) ? subject : pin(subject, stamp);
}

// The parser asks for an object's exact class only after a null check.
Node* Builder::subjectOf(const Condition& condition) {
  return condition.cond == Cond::HasClass ? assume(refine(condition.a), kNonNull) : refine(condition.a);
}

Node* Builder::guard(const Condition& condition, Reason reason, FrameState* state) {
  const Condition refined{condition.cond, subjectOf(condition), condition.b};
  Node* node = emit(Op::Guard, refined.a->type, {refined.a, refined.b});
  node->test().cond = refined.cond;
  node->speculation().reason = reason;
  node->state = state;
  node->stamp = refineStamp(refined);
  facts_.add(refined, block, node);
  return node;
}

// Records that the condition holds in a successor of a branch, and refines the tested value there.
Block* Builder::enterUnder(Block* successor, const Condition& condition) {
  const Stamp stamp = refineStamp(condition);
  Node* pi = condition.a->proves(stamp) ? nullptr : graph.makePi(condition.a, stamp);
  if (pi != nullptr) successor->append(pi);
  facts_.add(condition, successor, pi);
  return successor;
}

Builder::Fork Builder::fork(Condition condition, float likelihood) {
  if (const std::optional<bool> known = decide(condition)) {
    Block* same = std::exchange(block, nullptr);
    return *known ? Fork{same, nullptr} : Fork{nullptr, same};
  }
  condition = simplify(condition);
  condition.a = subjectOf(condition);
  Block* from = std::exchange(block, nullptr);
  graph.branch(from, condition.cond, condition.a, condition.b, likelihood);
  return {enterUnder(from->successors[0], condition), enterUnder(from->successors[1], condition.negated())};
}

Builder::Fork Builder::forkWithDeadPath() {
  Block* from = std::exchange(block, nullptr);
  graph.branch(from, Cond::Ne, graph.i32(0), graph.i32(0), kAlmostNever);
  return {from->successors[0], from->successors[1]};
}

void Builder::terminate(Op op, std::initializer_list<Node*> inputs, FrameState* state, Reason reason) {
  Node* node = emit(op, Type::Void, inputs);
  node->state = state;
  if (op == Op::Deopt) node->speculation().reason = reason;
  block = nullptr;
}

void Builder::join(std::span<Block* const> blocks) {
  block = blocks[0];
  if (blocks.size() == 1) return;
  block = graph.newBlock();
  block->frequency = 0;
  Block* dominator = blocks[0];
  for (Block* predecessor : blocks) {
    graph.jump(predecessor, block);
    dominator = commonDominator(dominator, predecessor);
    block->frequency += predecessor->frequency;
  }
  block->setDominator(dominator);
}

Node* Builder::merge(std::span<Node* const> values) {
  Node* first = values[0];
  if (std::any_of(values.begin(), values.end(),
                  [=](Node* value) { return value == nullptr || value->type != first->type; }))
    return nullptr;
  if (std::all_of(values.begin(), values.end(), [=](Node* value) { return value == first; })) return first;
  if (std::all_of(values.begin(), values.end(), [=](Node* value) { return value->root() == first->root(); })) {
    // The paths have different refinements of one value. That needs no phi, only a Pi for what they all prove.
    Node* common = refine(first->root());
    const Stamp stamp = meetStamps(values);
    return common->proves(stamp) ? common : pin(common, stamp);
  }
  Node* phi = graph.newPhi(block, first->type);
  for (size_t i = 0; i < values.size(); ++i) graph.addInput(phi, facts_.refine(values[i], block->predecessors[i]));
  if (phi->type == Type::Ref) phi->stamp = meetStamps({phi->inputs, phi->inputCount});
  return phi;
}

}  // namespace jit
