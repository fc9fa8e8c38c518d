// What the processor can do with vectors, and the operations that move between vectors and scalars.
#include "jit/ir/fold.h"
#include "jit/x64/back_end.h"
#include "jit/x64/vector_selector.h"

namespace jit {

using namespace asmjit::x86::Inst;  // NOLINT(google-build-using-namespace): the names of instructions

bool hasVectorInstructions(const VectorUnit& unit, const Node* node) {
  if (isVector(node->type) && bytesOf(node->type) > unit.bytes) return false;
  switch (node->op) {
    case Op::Lanewise:
    case Op::Reduce:
      return hasLanewise(unit, node->laneOperation().op, node->lanes().lane, isVector(node->lastInput()->type));
    case Op::ConvertLanes: {
      const Access from = node->laneConversion().from;
      const Access to = node->lanes().lane;
      return unit.hasMasks || !((typeOf(from) == Type::I64 && isFloat(to)) || (isFloat(from) && to == Access::I64));
    }
    case Op::CompareLanes:
      return isComparison(node->laneTest().cond, isFloat(node->lanes().lane));
    case Op::MaskedLoad:
    case Op::MaskedStore:
      return unit.hasMasks || !isNarrowerThanInt(node->place().access);
    case Op::Gather:
      return !isNarrowerThanInt(node->place().access) && node->type >= Type::V128;
    default:
      return true;
  }
}

// Constants in the pool cost a load each, so a loop keeps them in registers.
static Block* outsideLoop(Block* block) { return block->loop != nullptr ? block->loop->preheader() : block; }

Node* VectorSelector::place(Node* node) {
  const Loop* loop = node_->block->loop;
  const bool isInvariant = loop != nullptr && !node_->block->isCold &&
                           std::none_of(node->inputs, node->inputs + node->inputCount,
                                        [=](const Node* input) { return loop->defines(input); });
  Node* following = isInvariant ? loop->preheader()->last : node_;
  following->block->insertBefore(following, node);
  return node;
}

Node* VectorSelector::share(Node* constant) {
  const Block* block = node_->block->isCold ? node_->block : outsideLoop(node_->block);
  Node*& known = constants_[{block, constant->type, {constant->inputs, constant->inputs + constant->inputCount}}];
  return known != nullptr ? known : known = place(constant);
}

Node* VectorSelector::makeMachine(InstId id, Type type, std::initializer_list<Node*> inputs, Form form, int immediate) {
  VM_CHECK(id != kIdNone);
  Node* node = graph_.make(Op::Machine, type, inputs);
  // An instruction reads at least 16 bytes, which might reach past the end of an array.
  if (type < Type::V128) form &= ~kReadsMemory;
  node->instruction() = {static_cast<uint16_t>(id), form, static_cast<uint8_t>(immediate)};
  return node;
}

Node* VectorSelector::scalar(Op op, Type type, std::initializer_list<Node*> inputs) {
  Node* node = graph_.make(op, type, inputs);
  Node* folded = fold(graph_, node);
  return folded == node ? place(node) : folded;
}

Node* VectorSelector::broadcast(Type type, Access lane, Node* value) {
  static constexpr InstId kBroadcasts[] = {kIdVpbroadcastb, kIdVpbroadcastw, kIdVpbroadcastd, kIdVpbroadcastq};
  if (value->isConst()) return splat(type, lane, value->bits());
  if (isInteger(value->type) && !hasAvx512_)
    value = machine(value->type == Type::I64 ? kIdVmovq : kIdVmovd, Type::V64, {value});
  return machine(kBroadcasts[sizeShiftOf(lane)], type, {value});
}

Node* VectorSelector::firstLane(Access lane, Node* vector) {
  vector = resize(std::min(vector->type, Type::V128), vector);
  if (isFloat(lane)) return machine(kIdVmovaps, typeOf(lane), {vector});
  Node* value = machine(lane == Access::I64 ? kIdVmovq : kIdVmovd, typeOf(lane), {vector});
  if (!isNarrowerThanInt(lane)) return value;
  Node* extended = place(graph_.make(Op::Extend, Type::I32, {value}));
  extended->extension().from = lane;
  return extended;
}

// Combines the two halves of the vector until one lane is left.
Node* VectorSelector::reduce(LaneOp op, Access lane, Node* vector) {
  for (int half = bytesOf(vector->type) / 2; half >= sizeOf(lane); half /= 2) {
    if (half < bytesOf(Type::V128)) {
      vector = lanewise(op, lane, vector, withImmediate(kIdVpsrldq, vector, half));
      continue;
    }
    const Type type = vectorOfBytes(half);
    Node* high = machine(type == Type::V256 ? kIdVextracti64x4 : kIdVextracti128, type, {vector}, kHasImmediate, 1);
    vector = lanewise(op, lane, resize(type, vector), high);
  }
  return firstLane(lane, vector);
}

Node* VectorSelector::expand() {
  auto in = [this](size_t index) { return index < node_->inputCount ? node_->in(index) : nullptr; };
  const Access lane = node_->lanes().lane;
  switch (node_->op) {
    case Op::Broadcast:
      return broadcast(node_->type, lane, in(0));
    case Op::Lanewise:
      if (node_->laneOperation().op != LaneOp::Fma) return lanewise(node_->laneOperation().op, lane, in(0), in(1));
      return machine(lane == Access::F32 ? kIdVfmadd231ps : kIdVfmadd231pd, node_->type, {in(2), in(0), in(1)},
                     kAccumulates | kReadsMemory | kCommutes);
    case Op::Reduce:
      return reduce(node_->laneOperation().op, lane, in(0));
    case Op::FirstLane:
      return firstLane(lane, in(0));
    case Op::ConvertLanes:
      return convert(node_->laneConversion().from, lane, in(0));
    case Op::CompareLanes:
      return compare(node_->laneTest().cond, lane, in(0), in(1));
    case Op::Blend:
      return blend(lane, in(0), in(1), in(2));
    case Op::MaskToBits:
      return maskToBits(lane, in(0));
    default:
      VM_CHECK(node_->is(Op::BitsToMask));
      return bitsToMask(node_->type, lane, in(0));
  }
}

void VectorSelector::select(Node* node) {
  node_ = node;
  if (node->is(Op::MaskedLoad) || node->is(Op::MaskedStore)) {
    node->inputs[node->inputCount - 1] = maskForAccess(node->place().access, node->lastInput());
  } else if (node->has(PayloadBit::Lanes)) {
    Node* result = expand();
    replaced_.emplace(result, node);
    Graph::replaceUnchecked(node, result);
  }
}

void selectVectorInstructions(Graph& graph) {
  VectorSelector selector(graph);
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) selector.select(node);
  }
}

}  // namespace jit
