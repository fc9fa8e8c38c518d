#include "jit/ir/graph.h"

#include <memory>
#include <tuple>

#include "gc/barrier.h"

namespace jit {

Cond swapOperands(Cond cond) {
  switch (cond) {
    case Cond::Lt:
      return Cond::Gt;
    case Cond::Gt:
      return Cond::Lt;
    case Cond::Le:
      return Cond::Ge;
    case Cond::Ge:
      return Cond::Le;
    case Cond::Below:
      return Cond::Above;
    case Cond::Above:
      return Cond::Below;
    case Cond::BelowEq:
      return Cond::AboveEq;
    case Cond::AboveEq:
      return Cond::BelowEq;
    case Cond::OrderedLe:
      return Cond::OrderedGe;
    case Cond::OrderedGe:
      return Cond::OrderedLe;
    case Cond::UnorderedGt:
      return Cond::UnorderedLt;
    case Cond::UnorderedLt:
      return Cond::UnorderedGt;
    default:
      return cond;
  }
}

// The far pointers make a skew-binary list, in which any ancestor is reached in a logarithmic number of steps.
void Block::setDominator(Block* block) {
  dominator = block;
  if (block == nullptr) {
    dominatorDepth = 0;
    farDominator = this;
    return;
  }
  dominatorDepth = block->dominatorDepth + 1;
  const Block* far = block->farDominator;
  const bool evenSteps =
      block->dominatorDepth - far->dominatorDepth == far->dominatorDepth - far->farDominator->dominatorDepth;
  farDominator = evenSteps ? far->farDominator : block;
}

template <typename BlockPointer>
static BlockPointer ancestorAt(BlockPointer block, uint32_t depth) {
  while (block->dominatorDepth > depth) {
    block = block->farDominator->dominatorDepth >= depth ? block->farDominator : block->dominator;
  }
  return block;
}

bool Block::dominates(const Block* other) const { return ancestorAt(other, dominatorDepth) == this; }

Block* commonDominator(Block* a, Block* b) {
  a = ancestorAt(a, b->dominatorDepth);
  b = ancestorAt(b, a->dominatorDepth);
  while (a != b) {
    const bool far = a->farDominator != b->farDominator;
    a = far ? a->farDominator : a->dominator;
    b = far ? b->farDominator : b->dominator;
  }
  return a;
}

void Block::insertBefore(Node* place, Node* node) {
  if (node->origin == nullptr && place != nullptr) node->origin = place->origin;
  if (node->is(Op::Pi) && node->refinement().anchor == nullptr) node->refinement().anchor = this;
  node->block = this;
  node->next = place;
  node->previous = place != nullptr ? place->previous : last;
  (node->previous != nullptr ? node->previous->next : first) = node;
  (place != nullptr ? place->previous : last) = node;
}

void Block::unlink(Node* node) {
  if (node->is(Op::Phi)) {
    phis.erase(phis.indexOf(node));
    return;
  }
  (node->previous != nullptr ? node->previous->next : first) = node->next;
  (node->next != nullptr ? node->next->previous : last) = node->previous;
}

Graph::Graph() : barriers(&gc::kNoBarriers), constants_(64), thread_(make(Op::Thread, Type::I64)) {
  newBlock()->setDominator(nullptr);
}

void Graph::clear() {
  const std::tuple settings(optionValues, barriers, vectors, isHot);
  std::destroy_at(this);
  std::construct_at(this);
  std::tie(optionValues, barriers, vectors, isHot) = settings;
}

bool Graph::mayGrowBy(size_t nodes) {
  constexpr size_t kMostGrowth = 400;
  constexpr size_t kMostHotGrowth = 4000;
  if (growth_ + nodes > (isHot ? kMostHotGrowth : kMostGrowth)) return false;
  growth_ += nodes;
  return true;
}

Block* Graph::newBlock() {
  auto* block = arena.make<Block>();
  block->id = blockCount_++;
  blocks.push_back(block);
  return block;
}

Node* Graph::make(Op op, Type type, std::span<Node* const> inputs) {
  auto* node = arena.make<Node>(op, type);
  node->id = nodeCount_++;
  node->origin = origin;
  node->inputCount = node->inputCapacity = inputs.size();
  node->inputs = static_cast<Node**>(arena.allocate(inputs.size_bytes()));
  std::copy(inputs.begin(), inputs.end(), node->inputs);
  return node;
}

Node* Graph::makeAccess(Op op, Type type, Node* base, Node* index, std::span<Node* const> operands) {
  std::array<Node*, OpInfo::kMostInputs> inputs{base, index};
  Node** const end = std::ranges::copy(operands, inputs.data() + (index != nullptr ? 2 : 1)).out;
  return make(op, type, std::span(inputs.data(), end));
}

Node* Graph::clone(const Node* node) {
  auto* copy = arena.make<Node>(*node);
  copy->id = nodeCount_++;
  copy->inputCapacity = node->inputCount;
  copy->inputs = arena.makeArray<Node*>(node->inputCount);
  for (size_t i = 0; i < node->inputCount; ++i) copy->inputs[i] = node->in(i);
  copy->block = nullptr;
  if (copy->is(Op::Pi)) copy->refinement().anchor = nullptr;
  return copy;
}

FrameState* Graph::clone(const FrameState* state) {
  auto* copy = arena.make<FrameState>(*state);
  copy->mark = 0;
  copy->values = arena.makeArray<Node*>(state->size());
  for (size_t i = 0; i < state->size(); ++i) copy->values[i] = state->at(i);
  copy->objects = {};
  for (const ObjectState& object : state->objects) {
    copy->objects.push(arena, {object.object, object.materialized, {}});
    for (const ObjectState::Field& field : object.fields) copy->objects.back().fields.push(arena, field);
  }
  return copy;
}

Node* Graph::insertBefore(Node* place, Op op, Type type, std::initializer_list<Node*> inputs) {
  Node* node = make(op, type, inputs);
  place->block->insertBefore(place, node);
  return node;
}

Node* Graph::newParameter(Type type) {
  Node* node = make(Op::Param, type);
  node->parameter().index = parameters.size();
  parameters.push_back(type);
  return node;
}

Node* Graph::newPhi(Block* block, Type type) {
  Node* phi = make(Op::Phi, type);
  phi->block = block;
  block->phis.push(arena, phi);
  return phi;
}

void Graph::addInput(Node* node, Node* input) {
  if (node->inputCount == node->inputCapacity) {
    node->inputCapacity = std::min(node->inputCount * 2 + 2, UINT16_MAX);
    Node** grown = arena.makeArray<Node*>(node->inputCapacity);
    std::copy_n(node->inputs, node->inputCount, grown);
    node->inputs = grown;
  }
  node->inputs[node->inputCount++] = input;
}

static Node*& slotFor(std::vector<Node*>& table, Type type, int64_t bits) {
  size_t index = (static_cast<uint64_t>(bits) + static_cast<uint64_t>(type)) * kHashMultiplier >> 40;
  for (;; ++index) {
    Node*& slot = table[index & (table.size() - 1)];
    if (slot == nullptr || (slot->type == type && slot->bits() == bits)) return slot;
  }
}

void Graph::growConstants() {
  std::vector<Node*> grown(constants_.size() * 4);
  for (Node* node : constants_) {
    if (node != nullptr) slotFor(grown, node->type, node->bits()) = node;
  }
  constants_ = std::move(grown);
}

Node* Graph::constant(Type type, int64_t bits) {
  if (type == Type::I32 || type == Type::F32) bits = static_cast<int32_t>(bits);
  if (size_t{constantCount_} * 2 > constants_.size()) growConstants();
  Node*& slot = slotFor(constants_, type, bits);
  if (slot == nullptr) {
    slot = make(Op::Const, type);
    slot->constant().bits = bits;
    slot->stamp.nonNull = type == Type::Ref && bits != 0;
    ++constantCount_;
  }
  return slot;
}

Node* Graph::classConstant(vm::Class& type) {
  Node* node = address(&type);
  node->stamp = {&type, true, true};
  return node;
}

Node* Graph::makePi(Node* value, const Stamp& stamp) {
  Node* pi = make(Op::Pi, value->type, {value});
  pi->stamp = strengthen(stamp, value->stamp);
  return pi;
}

Node* Graph::refineBefore(Node* place, Node* value, const Stamp& stamp) {
  if (value->proves(stamp)) return value;
  Node* pi = makePi(value, stamp);
  place->block->insertBefore(place, pi);
  return pi;
}

void Graph::turnIntoPi(Node* guard) {
  guard->become(Op::Pi);
  guard->inputCount = 1;
  guard->state = nullptr;
  guard->refinement().anchor = guard->block;
}

Node* Graph::replace(Node* node, Node* replacement) {
  replacement = refineBefore(node->is(Op::Phi) ? node->block->first : node, replacement, node->stamp);
  replaceUnchecked(node, replacement);
  return replacement;
}

void Graph::replaceUnchecked(Node* node, Node* replacement) {
  remove(node);
  node->forward = replacement;
}

void Graph::link(Block* from, Block* to) {
  from->successors.push(arena, to);
  to->predecessors.push(arena, from);
}

void Graph::jump(Block* from, Block* to) {
  from->append(make(Op::Goto, Type::Void));
  link(from, to);
}

Node* Graph::branch(Block* from, Cond cond, Node* a, Node* b, float likelihood) {
  Node* node = make(Op::Branch, Type::Void, {a, b});
  node->test().cond = cond;
  from->append(node);
  for (const float share : {likelihood, 1 - likelihood}) {
    Block* successor = newBlock();
    successor->likelihood = share;
    successor->frequency = from->frequency * share;
    if (from->farDominator != nullptr) successor->setDominator(from);
    link(from, successor);
  }
  return node;
}

void Graph::removePredecessor(Block* block, size_t index) {
  block->predecessors.erase(index);
  for (Node* phi : block->phis) {
    std::copy(phi->inputs + index + 1, phi->inputs + phi->inputCount, phi->inputs + index);
    --phi->inputCount;
  }
}

void Graph::keepOnlySuccessor(Block* block, size_t index) {
  Block* kept = block->successors[index];
  for (Block* successor : block->successors) {
    if (successor != kept) removePredecessor(successor, 0);
  }
  block->successors[0] = kept;
  block->successors.truncate(1);
  kept->likelihood = 1;
  block->last->become(Op::Goto);
  block->last->inputCount = 0;
}

std::vector<uint32_t> Graph::countUses(bool inStates) {
  std::vector<uint32_t> uses(nodeCount_);
  const uint32_t visited = newMark();
  auto count = [&](Node* node) {
    for (size_t i = 0; i < node->inputCount; ++i) ++uses[node->in(i)->id];
    if (inStates && node->state != nullptr) node->state->forEachSlot(visited, [&](Node* value) { ++uses[value->id]; });
  };
  for (Block* block : blocks) {
    for (Node* phi : block->phis) count(phi);
    for (Node* node : block->nodes()) count(node);
  }
  return uses;
}

}  // namespace jit
