// Instruction selection for vectors: replaces each vector operation with Machine nodes, one for each instruction. An
// operation that the processor lacks becomes several, and the register allocator finds their temporaries.
// Private to the select_*.cpp files.
#pragma once

#include <asmjit/x86.h>

#include <map>
#include <unordered_map>

#include "jit/ir/vectors.h"
#include "jit/x64/vector_forms.h"

namespace jit {

// An operation's instruction for each kind of lane, or 0: integers of 8, 16, 32 and 64 bits, float, double.
using InstructionRow = std::array<asmjit::InstId, 6>;
constexpr size_t columnOf(Access lane) { return sizeShiftOf(lane) + (isFloat(lane) ? 2 : 0); }

bool hasLanewise(const VectorUnit& unit, LaneOp op, Access lane, bool shiftsByLane);

class VectorSelector {
 public:
  explicit VectorSelector(Graph& graph) : graph_(graph), hasAvx512_(graph.vectors.hasMasks) {}
  void select(Node* node);

 private:
  using InstId = asmjit::InstId;

  // select_vectors.cpp
  Node* expand();
  // Puts the node before the current one, or before its loop if the inputs allow.
  Node* place(Node* node);
  Node* makeMachine(InstId id, Type type, std::initializer_list<Node*> inputs, Form form, int immediate);
  Node* machine(InstId id, Type type, std::initializer_list<Node*> inputs, Form form = kRegistersOnly,
                int immediate = 0) {
    return place(makeMachine(id, type, inputs, form, immediate));
  }
  Node* binary(InstId id, Node* a, Node* b) { return machine(id, a->type, {a, b}, kReadsMemory); }
  Node* withImmediate(InstId id, Node* a, int immediate) { return machine(id, a->type, {a}, kHasImmediate, immediate); }
  Node* scalar(Op op, Type type, std::initializer_list<Node*> inputs);
  Node* resize(Type type, Node* vector) {
    return vector->type == type ? vector : place(graph_.make(Op::Resize, type, {vector}));
  }
  Node* share(Node* constant);
  template <typename ValueOfLane>
  Node* constant(Type type, Access lane, ValueOfLane valueOfLane) {
    return share(makeVectorConstant(graph_, type, lane, valueOfLane));
  }
  Node* splat(Type type, Access lane, int64_t bits) {
    return constant(type, lane, [=](int /*lane*/) { return bits; });
  }
  Node* broadcast(Type type, Access lane, Node* value);
  Node* reduce(LaneOp op, Access lane, Node* vector);
  Node* firstLane(Access lane, Node* vector);

  // select_lanewise.cpp
  Node* lanewise(LaneOp op, Access lane, Node* a, Node* b = nullptr);
  Node* bitwise(LaneOp op, Node* a, Node* b) { return lanewise(op, Access::I32, a, b); }
  Node* invert(Node* a) { return bitwise(LaneOp::Xor, a, splat(a->type, Access::I8, -1)); }
  Node* multiply(Access lane, Node* a, Node* b);
  Node* shift(LaneOp op, Access lane, Node* a, Node* distance);
  Node* shift(LaneOp op, Access lane, Node* a, int distance) { return shift(op, lane, a, graph_.i32(distance)); }
  Node* rotate(Access lane, Node* a, Node* distance);
  Node* extreme(LaneOp op, Access lane, Node* a, Node* b);
  Node* countBits(Access lane, Node* a);
  Node* permute(Access lane, Node* a, Node* indexes);

  // select_masks.cpp
  // A folded node that puts the mask in k1. With `isExact`, the bits beyond its lanes are clear.
  Node* maskRegister(Access lane, Node* mask, bool isExact = false);
  Node* foldedMask(InstId id, std::initializer_list<Node*> inputs, int immediate = 0);
  Node* compareIntoRegister(Cond cond, Access lane, Node* a, Node* b);
  Node* fromMaskRegister(Type type, Access lane, Node* producer);
  Node* compare(Cond cond, Access lane, Node* a, Node* b);
  Node* blend(Access lane, Node* mask, Node* ifTrue, Node* ifFalse);
  Node* maskToBits(Access lane, Node* mask);
  Node* bitsToMask(Type type, Access lane, Node* bits);
  Node* maskForAccess(Access lane, Node* mask);

  // select_vector_conversions.cpp
  Node* convert(Access from, Access to, Node* vector);
  Node* convertWith(InstId id, Access from, Access to, Node* vector);
  Node* narrow(Access from, Access to, Node* vector);
  Node* truncate(Access from, Access to, Node* vector);

  Graph& graph_;
  bool hasAvx512_;
  Node* node_ = nullptr;
  std::unordered_map<const Node*, const Node*> replaced_;  // for each result, the operation that it stands for
  std::map<std::tuple<const Block*, Type, std::vector<Node*>>, Node*> constants_;
};

}  // namespace jit
