// Makes and checks the vector nodes. The loop vectoriser and the Vector API both build their code through this.
#pragma once

#include "jit/ir/graph.h"
#include "port/problem.h"

namespace jit {

constexpr int sizeOf(Access lane) { return 1 << sizeShiftOf(lane); }
constexpr int bitsOf(Access lane) { return 8 * sizeOf(lane); }
constexpr bool isFloat(Access lane) { return lane == Access::F32 || lane == Access::F64; }
constexpr bool isUnsigned(Access lane) { return lane == Access::U8 || lane == Access::U16 || lane == Access::U32; }
constexpr Access integerLaneOfSize(int bytes) {
  return bytes == 1 ? Access::I8 : (bytes == 2 ? Access::I16 : (bytes == 4 ? Access::I32 : Access::I64));
}
constexpr Access integerLaneLike(Access lane) { return integerLaneOfSize(sizeOf(lane)); }
// A lane has no sign of its own: operations say whether they take it as unsigned.
constexpr Access plainLane(Access lane) { return isFloat(lane) ? lane : integerLaneLike(lane); }
constexpr int lanesIn(Type vector, Access lane) { return bytesOf(vector) / sizeOf(lane); }
constexpr int64_t lowBits(int count) { return count >= 64 ? -1 : static_cast<int64_t>((uint64_t{1} << count) - 1); }
constexpr bool isShift(LaneOp op) { return op >= LaneOp::Shl && op <= LaneOp::Rol; }

inline Node* storedVectorOf(const Node* store) {
  return store->in(store->inputCount - (store->is(Op::MaskedStore) ? 2 : 1));
}
bool holdsVector(const FrameState* state);
// For the IR checker.
Problem checkLanes(const Graph& graph, const Node* node);

// A VectorConst that is in no block yet. `valueOfLane(i)` gives the bits of lane i.
template <typename ValueOfLane>
Node* makeVectorConstant(Graph& graph, Type type, Access lane, ValueOfLane valueOfLane) {
  constexpr int kWordBits = 64;
  std::array<uint64_t, kMostVectorBytes / sizeof(uint64_t)> words{};
  for (int i = 0; i < lanesIn(type, lane); ++i) {
    const auto bits = static_cast<uint64_t>(static_cast<int64_t>(valueOfLane(i)) & lowBits(bitsOf(lane)));
    words[i * bitsOf(lane) / kWordBits] |= bits << (i * bitsOf(lane) % kWordBits);
  }
  Node* node = graph.make(Op::VectorConst, type);
  for (int i = 0; i * 8 < bytesOf(type); ++i) graph.addInput(node, graph.i64(static_cast<int64_t>(words[i])));
  return node;
}

// Adds nodes to a block: before `place` if there is one, and otherwise at the end but before any terminator. It makes
// whatever it is asked for, and notes whether the processor can do all of that. If not, the caller must drop the nodes.
class VectorBuilder {
 public:
  VectorBuilder(Graph& graph, Block* block, Node* place = nullptr) : graph(graph), block(block), place_(place) {}

  Graph& graph;
  Block* block;
  bool isSupported = true;
  int widestBytes = 0;

  Node* add(Node* node);
  Node* scalar(Op op, Type type, std::initializer_list<Node*> inputs) { return add(graph.make(op, type, inputs)); }
  Node* scalar(Op op, Node* a, Node* b) { return scalar(op, a->type, {a, b}); }
  Node* scalar(Op op, Node* a, int64_t b) {
    return scalar(op, a, graph.constant(isShift(op) ? Type::I32 : a->type, b));
  }
  // Between int and long.
  Node* cast(Type type, Node* value) { return value->type == type ? value : scalar(Op::Convert, type, {value}); }

  Type typeFor(Access lane, int count);
  template <typename ValueOfLane>
  Node* constant(Type type, Access lane, ValueOfLane valueOfLane) {
    return add(makeVectorConstant(graph, type, lane, valueOfLane));
  }
  Node* splat(Type type, Access lane, int64_t bits) {
    return constant(type, lane, [=](int /*lane*/) { return bits; });
  }
  // Each lane gets the low bits of the value.
  Node* broadcast(Type type, Access lane, Node* value);
  Node* lanewise(LaneOp op, Access lane, std::initializer_list<Node*> inputs);
  Node* reduce(LaneOp op, Access lane, Node* vector);
  Node* firstLane(Access lane, Node* vector) { return withLane(Op::FirstLane, typeOf(lane), lane, {vector}); }
  Node* convert(Access from, Access to, Node* vector);
  Node* resize(Type type, Node* vector) { return vector->type == type ? vector : scalar(Op::Resize, type, {vector}); }
  Node* compare(Cond cond, Access lane, Node* a, Node* b);
  Node* blend(Access lane, Node* mask, Node* ifTrue, Node* ifFalse) {
    return withLane(Op::Blend, mask->type, lane, {mask, ifTrue, ifFalse});
  }
  Node* maskToBits(Access lane, Node* mask) { return withLane(Op::MaskToBits, Type::I64, lane, {mask}); }
  Node* bitsToMask(Type type, Access lane, Node* bits) { return withLane(Op::BitsToMask, type, lane, {bits}); }
  // A long with its lowest `count` bits set. The count is a long from 0 to 64.
  Node* firstBits(Node* count);

  struct Address {
    Node* base;
    Node* index;  // may be null
    Place place;
    FrameState* faultState = nullptr;  // if the address may lie in a truncated file
  };
  // The masks may be null.
  Node* load(Type type, const Address& address, Node* mask = nullptr);
  void store(const Address& address, Node* value, Node* mask = nullptr);
  Node* gather(Type type, const Address& address) { return access(Op::Gather, type, address, {}); }

 private:
  Node* withLane(Op op, Type type, Access lane, std::initializer_list<Node*> inputs);
  Node* access(Op op, Type type, const Address& address, std::initializer_list<Node*> operands);

  Node* place_;
};

}  // namespace jit
