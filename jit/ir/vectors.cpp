#include "jit/ir/vectors.h"

#include "jit/ir/fold.h"

namespace jit {
namespace {

bool isVectorOperation(const Node* node) { return node->op >= Op::VectorConst && node->op <= Op::Gather; }

Problem checkLanewise(const Node* node) {
  const LaneOp op = node->laneOperation().op;
  const bool isUnary = op >= LaneOp::Neg && op < LaneOp::Fma;
  if (node->inputCount != (isUnary ? 1 : (op == LaneOp::Fma ? 3 : 2))) return "has the wrong number of inputs";
  for (size_t i = 0; i < node->inputCount; ++i) {
    const bool isDistance = i == 1 && isShift(op) && node->in(i)->type == Type::I32;
    if (node->in(i)->type != node->type && !isDistance) return "has an input of another width";
  }
  return {};
}

}  // namespace

bool holdsVector(const FrameState* state) {
  for (const ObjectState& object : state->objects) {
    for (const ObjectState::Field& field : object.fields) {
      if (isVector(field.value->type)) return true;
    }
  }
  return false;
}

Problem checkLanes(const Graph& graph, const Node* node) {
  if (!isVectorOperation(node)) {
    const bool mayBeVector = node->is(Op::UnboxVector) || node->is(Op::Machine);
    return isVector(node->type) && !mayBeVector ? "is a scalar operation that yields a vector" : Problem();
  }
  if (node->has(PayloadBit::Lanes) && (node->lanes().lane == Access::None || isUnsigned(node->lanes().lane)))
    return "does not say what its lanes are";
  if (const Problem fault = node->is(Op::Lanewise) ? checkLanewise(node) : Problem()) return fault;
  if (node->is(Op::ConvertLanes) &&
      lanesIn(node->type, node->lanes().lane) != lanesIn(node->in(0)->type, node->laneConversion().from))
    return "changes the number of lanes";
  return graph.vectors.supports(graph.vectors, node) ? Problem() : "is not something that the processor can do";
}

Node* VectorBuilder::add(Node* node) {
  if (Node* folded = fold(graph, node); folded != node) return folded;
  if (isVectorOperation(node)) isSupported = isSupported && graph.vectors.supports(graph.vectors, node);
  const bool isClosed = block->last != nullptr && block->last->hasEffect(kTerminator);
  block->insertBefore(place_ == nullptr && isClosed ? block->last : place_, node);
  return node;
}

Type VectorBuilder::typeFor(Access lane, int count) {
  const int bytes = sizeOf(lane) * count;
  widestBytes = std::max(widestBytes, bytes);
  isSupported = isSupported && count >= 2 && bytes <= graph.vectors.bytes;
  return vectorOfBytes(std::clamp(bytes, 2, kMostVectorBytes));
}

Node* VectorBuilder::withLane(Op op, Type type, Access lane, std::initializer_list<Node*> inputs) {
  Node* node = graph.make(op, type, inputs);
  node->lanes().lane = plainLane(lane);
  return add(node);
}

Node* VectorBuilder::broadcast(Type type, Access lane, Node* value) {
  if (value->root()->isConst()) return splat(type, lane, value->root()->bits());
  if (isInteger(value->type)) value = cast(sizeOf(lane) == sizeof(int64_t) ? Type::I64 : Type::I32, value);
  return withLane(Op::Broadcast, type, lane, {value});
}

Node* VectorBuilder::lanewise(LaneOp op, Access lane, std::initializer_list<Node*> inputs) {
  Node* node = graph.make(Op::Lanewise, inputs.begin()[0]->type, inputs);
  if (isShift(op) && node->in(1)->isConst(0)) return node->in(0);
  node->laneOperation() = {{plainLane(lane)}, op};
  return add(node);
}

Node* VectorBuilder::reduce(LaneOp op, Access lane, Node* vector) {
  Node* node = graph.make(Op::Reduce, typeOf(lane), {vector});
  node->laneOperation() = {{lane}, op};
  return add(node);
}

Node* VectorBuilder::convert(Access from, Access to, Node* vector) {
  to = plainLane(to);
  if (plainLane(from) == to) return vector;
  Node* node = graph.make(Op::ConvertLanes, typeFor(to, lanesIn(vector->type, from)), {vector});
  node->laneConversion() = {{to}, from};
  return add(node);
}

Node* VectorBuilder::compare(Cond cond, Access lane, Node* a, Node* b) {
  if (positiveOf(cond) == Cond::NoBits)
    return compare(isPositive(cond) ? Cond::Eq : Cond::Ne, lane, lanewise(LaneOp::And, lane, {a, b}),
                   splat(a->type, lane, 0));
  Node* node = graph.make(Op::CompareLanes, a->type, {a, b});
  node->laneTest() = {{plainLane(lane)}, cond};
  return add(node);
}

// A shift takes its distance modulo 64, so a count of 64 gets its bits from the second term.
Node* VectorBuilder::firstBits(Node* count) {
  constexpr int kShiftOf64 = 6;
  Node* below = scalar(Op::Add, scalar(Op::Shl, Type::I64, {graph.i64(1), cast(Type::I32, count)}), -1);
  return scalar(Op::Sub, below, scalar(Op::Shr, count, kShiftOf64));
}

Node* VectorBuilder::access(Op op, Type type, const Address& address, std::initializer_list<Node*> operands) {
  Node* node = graph.makeAccess(op, type, address.base, address.index, {operands.begin(), operands.size()});
  node->place() = address.place;
  node->state = address.faultState;
  if (node->state != nullptr) node->memory().fault = Fault::InTruncatedFile;
  return add(node);
}

Node* VectorBuilder::load(Type type, const Address& address, Node* mask) {
  return mask != nullptr ? access(Op::MaskedLoad, type, address, {mask}) : access(Op::VectorLoad, type, address, {});
}

void VectorBuilder::store(const Address& address, Node* value, Node* mask) {
  mask != nullptr ? access(Op::MaskedStore, Type::Void, address, {value, mask})
                  : access(Op::VectorStore, Type::Void, address, {value});
}

}  // namespace jit
