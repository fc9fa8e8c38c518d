// Writes the code that replaces one high-level node, in the manner of an assembler with labels. Private to this folder.
//
//   Expansion code(graph, node);
//   JumpTarget slow, done;
//   code.jumpIf(isFull, slow, kRarely, Path::Slow);
//   code.jump(done, fastResult);
//   code.bind(slow);
//   code.jump(done, code.slowCall(...));
//   code.replaceNode(code.bind(done));
//
// Code without jumps goes in front of the node. The first jump splits the node's block, and the rest of that block is
// put back after the last code that is written.
#pragma once

#include "jit/ir/fold.h"
#include "jit/ir/views.h"

namespace jit {

constexpr float kRarely = 0.001F;

// Whether a block is one of the usual paths through an operation. See Block::isSlowPath.
enum class Path : uint8_t { Usual, Slow };

// Gathers the jumps to a place that comes later.
struct JumpTarget {
  List<Block*> from;
  List<Node*> values;  // one for each jump, if they carry any
};

class Expansion {
 public:
  Expansion(Graph& graph, Node* node, bool optimize)
      : graph(graph), node(node), optimize(optimize), block_(node->block) {}

  Graph& graph;
  Node* const node;  // the one that is being replaced
  const bool optimize;

  Node* add(Node* added);
  Node* emit(Op op, Type type, std::initializer_list<Node*> inputs) { return add(graph.make(op, type, inputs)); }
  Node* binary(Op op, Node* a, Node* b) { return emit(op, a->type, {a, b}); }
  // A node with a Place. `index` may be null; the operands follow it.
  Node* at(Op op, Type type, Node* base, Node* index, const Place& place, std::initializer_list<Node*> operands = {});
  Node* load(Node* base, const Place& place, Node* index = nullptr) {
    return at(Op::Load, typeOf(place.access), base, index, place);
  }
  Node* store(Node* base, const Place& place, Node* value) {
    return at(Op::Store, Type::Void, base, nullptr, place, {value});
  }
  // A 32-bit field of metadata that never changes.
  Node* loadMetadata(Node* base, size_t offset) { return load(base, immutableAt(offset)); }
  Node* classOf(Node* object) { return loadMetadata(object, kClassOffset); }
  // Give the node's frame state to a slow path that may reach a safepoint.
  Node* slowCall(SlowPath path, Type result, std::initializer_list<Node*> arguments, FrameState* state = nullptr);

  static Place immutableAt(size_t offset, Access access = Access::I32, uint8_t scale = 0) {
    return {static_cast<int32_t>(offset), Alias::Immutable, access, scale};
  }
  static Place vmStateAt(size_t offset, Access access) {
    return {static_cast<int32_t>(offset), Alias::VmState, access};
  }

  // `path` is that of the jump. A jump from a slow path is always slow.
  void jumpIf(const Condition& condition, JumpTarget& target, float likelihood, Path path, Node* value = nullptr);
  void jump(JumpTarget& target, Node* value = nullptr);
  // Goes on where the label's jumps meet, and returns the value that they carry. The jumps must all have been made.
  Node* bind(JumpTarget& label);
  // The code from here to the next `bind` is a slow path. It must follow a jumpIf.
  void enterSlowPath() { block_->isSlowPath = true; }

  // Begins a loop in a slow path, and returns the phi of its one variable.
  Node* beginLoop(Node* initial);
  // Goes round again with the variable set to `next` if the condition holds, and else goes on after the loop.
  void repeatIf(const Condition& condition, Node* variable, Node* next);

  // Each expansion ends with one of these.
  void keepNode();
  void replaceNode(Node* result);
  // The node is a Branch; the labels' jumps go to its two successors.
  void replaceBranch(const JumpTarget& ifTrue, const JumpTarget& ifFalse);

 private:
  void splitBlock();
  Node* fork(const Condition& condition, float likelihood);

  Block* block_;  // where the next node goes; null after a jump
  bool isSplit_ = false;
  Node* lastOfRest_ = nullptr;  // while the block is split, the nodes from `node` to this one are in no block
  Block* head_ = nullptr;
  List<Block*> successors_;
};

// The expansions, each of which ends as above.
void expandAllocation(Expansion& code);
void expandBox(Expansion& code);
void expandFreeze(Expansion& code);
void expandLock(Expansion& code);
void expandUnlock(Expansion& code);
void expandTypeTest(Expansion& code);
void expandDispatch(Expansion& code);
void expandBarrier(Expansion& code);
void expandRangeBarrier(Expansion& code);

}  // namespace jit
