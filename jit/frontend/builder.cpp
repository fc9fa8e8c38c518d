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

Node* Builder::emit(Op op, Type type, std::initializer_list<Node*> inputs, int64_t value) {
  Node* node = graph.make(op, type, inputs);
  node->value = value;
  return add(node);
}

Node* Builder::extend(Access access, Node* value) {
  Node* node = graph.make(Op::Extend, typeOf(access), {value});
  node->access = access;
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
  node->cond = condition.cond;
  return add(node);
}

static Node* describeAccess(Node* node, Access access, const Builder::Address& address) {
  node->access = access;
  node->value = address.offset;
  node->alias = address.alias;
  node->scale = address.scale;
  return node;
}

Node* Builder::load(Access access, const Address& address, Stamp stamp) {
  Node* node = address.index != nullptr ? graph.make(Op::Load, typeOf(access), {address.base, address.index})
                                        : graph.make(Op::Load, typeOf(access), {address.base});
  node->stamp = stamp;
  return add(describeAccess(node, access, address));
}

Node* Builder::store(Access access, const Address& address, Node* value) {
  Node* node = address.index != nullptr ? graph.make(Op::Store, Type::Void, {address.base, address.index, value})
                                        : graph.make(Op::Store, Type::Void, {address.base, value});
  return add(describeAccess(node, access, address));
}

Node* Builder::lengthOf(Node* array) {
  if (const vm::Ref<vm::Object> known = objectOf(array); known && known->type().isArray())
    return graph.i32(known.as<vm::Array>()->length);
  return load(Access::I32, {array, offsetof(gc::Array, length), kImmutable});
}

Node* Builder::newArray(Node* type, Access element, Node* length, FrameState* state) {
  Node* node = graph.make(Op::NewArray, Type::Ref, {length, type});
  node->access = element;
  node->state = state;
  node->stamp = {type->isConst() ? type->pointer<vm::Class>() : nullptr, type->isConst(), true};
  return add(node);
}

Node* Builder::assume(Node* object, vm::Class* type) {
  const vm::Class* known = object->stamp.klass;
  if (known != nullptr && (type != nullptr ? object->stamp.exact || known->isSubtypeOf(*type) : known->isArray()))
    return object;
  Node* pi = emit(Op::Pi, Type::Ref, {object});
  pi->stamp = object->stamp;
  // Only a test can have told the verifier more than it knew where the value was defined.
  if (!typeTested_.contains(object->root())) pi->flags |= kMayHoist;
  if (type == nullptr) return pi;
  const Condition condition{Cond::CastsTo, object, classConstant(*type)};
  pi->stamp = refineStamp(condition);
  pi->value = condition.b->value;
  facts_.add(condition, block, pi);
  return pi;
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
  if (verdict->witness != nullptr) return subject->type == Type::Ref ? subject : verdict->witness;
  Node* pi = emit(Op::Pi, subject->type, {subject});
  pi->stamp = refineStamp({condition.cond, subject, condition.b});
  return pi;
}

Node* Builder::guard(const Condition& condition, Reason reason, FrameState* state) {
  const Condition refined{condition.cond, refine(condition.a), condition.b};
  if (isTypeTest(condition.cond)) typeTested_.insert(condition.a->root());
  Node* node = emit(Op::Guard, refined.a->type, {refined.a, refined.b});
  node->cond = refined.cond;
  node->reason = reason;
  node->state = state;
  node->stamp = refineStamp(refined);
  facts_.add(refined, block, node);
  return node;
}

Block* Builder::enterUnder(Block* successor, const Condition& condition) {
  const Stamp stamp = refineStamp(condition);
  const Stamp& before = condition.a->stamp;
  Node* pi = nullptr;
  if (stamp.klass != before.klass || stamp.exact != before.exact || stamp.nonNull != before.nonNull) {
    pi = graph.make(Op::Pi, Type::Ref, {condition.a});
    pi->stamp = stamp;
    successor->append(pi);
  }
  facts_.add(condition, successor, pi);
  return successor;
}

Builder::Fork Builder::fork(Condition condition, float likelihood) {
  if (const std::optional<bool> known = decide(condition)) {
    Block* same = std::exchange(block, nullptr);
    return *known ? Fork{same, nullptr} : Fork{nullptr, same};
  }
  condition = simplify(condition);
  if (isTypeTest(condition.cond)) typeTested_.insert(condition.a->root());
  condition.a = refine(condition.a);
  Block* from = std::exchange(block, nullptr);
  graph.branch(from, condition.cond, condition.a, condition.b, likelihood);
  return {enterUnder(from->successors[0], condition), enterUnder(from->successors[1], condition.negated())};
}

Builder::Fork Builder::forkWithDeadWay() {
  Block* from = std::exchange(block, nullptr);
  graph.branch(from, Cond::Ne, graph.i32(0), graph.i32(0), 0.001F);
  return {from->successors[0], from->successors[1]};
}

void Builder::terminate(Op op, std::initializer_list<Node*> inputs, FrameState* state, Reason reason) {
  Node* node = emit(op, Type::Void, inputs);
  node->state = state;
  node->reason = reason;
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

// Each way may have cast the value to a different subclass of what the verifier now takes it for.
Node* Builder::mergeRefinements(std::span<Node* const> values) {
  Node* root = values[0]->root();
  if (root->type != Type::Ref || root->isConst() || std::find(values.begin(), values.end(), root) != values.end())
    return root;
  Node* pi = emit(Op::Pi, Type::Ref, {refine(root)});
  pi->stamp = values[0]->stamp;
  for (const Node* value : values) pi->stamp = meetStamps(pi, value);
  if (isArrayOfReferences(values[0]->stamp)) pi->flags |= kStays;
  pi->stamp.nonNull |= pi->in(0)->stamp.nonNull;
  facts_.add({pi->stamp.nonNull ? Cond::Ne : Cond::CastsTo, pi, graph.null()}, block, pi);
  return pi;
}

Node* Builder::merge(std::span<Node* const> values) {
  Node* first = values[0];
  if (std::any_of(values.begin(), values.end(),
                  [=](Node* value) { return value == nullptr || value->type != first->type; }))
    return nullptr;
  if (std::all_of(values.begin(), values.end(), [=](Node* value) { return value == first; })) return first;
  if (std::all_of(values.begin(), values.end(), [=](Node* value) { return value->root() == first->root(); }))
    return mergeRefinements(values);
  Node* phi = graph.newPhi(block, first->type);
  bool onlyNulls = true;
  for (size_t i = 0; i < values.size(); ++i) {
    Node* input = facts_.refine(values[i], block->predecessors[i]);
    graph.addInput(phi, input);
    if (input->type != Type::Ref) continue;
    phi->stamp = onlyNulls ? Stamp{input->stamp.klass, input->stamp.exact, input->stamp.nonNull && i == 0}
                           : meetStamps(phi, input);
    onlyNulls &= input->isNull();
  }
  return phi;
}

}  // namespace jit
