// The control-flow graph. Two shapes always hold: a block with several successors is the only predecessor of each of
// them, and the first predecessor of a loop header is the only one outside the loop.
#pragma once

#include <initializer_list>
#include <vector>

#include "jit/ir/frame_state.h"
#include "options/values.h"

namespace gc {
struct Barriers;
}

namespace jit {

// 2^64 divided by the golden ratio. Multiplying by it spreads similar keys over the high bits of a hash.
constexpr uint64_t kHashMultiplier = 0x9e3779b97f4a7c15;

// What the optimiser must know of the processor's vector instructions.
struct VectorUnit {
  int bytes;      // of the widest vector that may be used; 0 for none
  bool hasMasks;  // any access can be masked, at little cost
  bool (*supports)(const VectorUnit& unit, const Node* node);
};

struct Loop {
  Block* header;
  Loop* parent;
  uint32_t depth;       // 1 for an outermost loop
  bool isInnermost;     // loops in slow paths do not count
  float trips;          // estimated, per entry
  List<Block*> blocks;  // in reverse postorder, with those of inner loops

  [[nodiscard]] Block* preheader() const;
  [[nodiscard]] bool contains(const Block* block) const;
  [[nodiscard]] bool defines(const Node* node) const { return node->block != nullptr && contains(node->block); }
};

// Iterates over nodes. The current node may be removed or moved; nodes inserted just after it are skipped.
class NodeRange {
 public:
  struct Iterator {
    Node* node;
    Node* following;
    Node* operator*() const { return node; }
    void operator++() { *this = at(following); }
    bool operator!=(const Iterator& other) const { return node != other.node; }
  };
  explicit NodeRange(Node* first) : first_(first) {}
  [[nodiscard]] Iterator begin() const { return at(first_); }
  [[nodiscard]] static Iterator end() { return {}; }

 private:
  static Iterator at(Node* node) { return {node, node != nullptr ? node->next : nullptr}; }
  Node* first_;
};

struct Block {
  uint32_t id = 0;
  uint32_t order = 0;  // its index in Graph::blocks
  List<Block*> predecessors;
  List<Block*> successors;
  List<Node*> phis;
  Node* first = nullptr;
  Node* last = nullptr;

  Block* dominator = nullptr;
  Block* farDominator = nullptr;  // a skew-binary jump, which makes dominance queries logarithmic
  uint32_t dominatorDepth = 0;
  Loop* loop = nullptr;

  float likelihood = 1;  // of being chosen by its predecessor
  float frequency = 1;   // per entry to the method
  bool isCold = false;
  // Made by lowering for a rare case of one operation. Its registers are allocated as though it stood in line, which
  // keeps lifetimes in one piece, but its code goes after the method's.
  bool isSlowPath = false;

  [[nodiscard]] NodeRange nodes() const { return NodeRange(first); }
  [[nodiscard]] bool isLoopHeader() const { return loop != nullptr && loop->header == this; }
  [[nodiscard]] bool dominates(const Block* other) const;
  void setDominator(Block* block);

  void append(Node* node) { insertBefore(nullptr, node); }
  void insertBefore(Node* place, Node* node);
  void unlink(Node* node);
};

Block* commonDominator(Block* a, Block* b);

inline Block* Loop::preheader() const { return header->predecessors[0]; }
inline bool Loop::contains(const Block* block) const {
  const Loop* other = block->loop;
  while (other != nullptr && other->depth > depth) other = other->parent;
  return other == this;
}

class Graph {
 public:
  Graph();

  Arena arena;
  std::vector<Block*> blocks;  // after analyze: those that can be reached, in reverse postorder
  std::vector<Loop*> loops;    // after analyze: inner before outer
  Origin* origin = nullptr;    // given to new nodes; if null, a node takes the origin of the node that it precedes
  const options::Values* optionValues = &options::Values::defaults();  // where passes read their own options
  std::vector<Type> parameters;  // all that the caller passes, whether or not a Param reads them
  const gc::Barriers* barriers;  // those of the collector's policy; at first, none
  VectorUnit vectors{};          // at first, none
  bool hasAllBarriers = false;   // true from parsing until the barriers pass
  bool hasCheckpoints = true;    // until the snapshots pass
  bool isHot = false;            // the method has stayed hot, so it is worth more code and more of the compiler's time
  bool isLowered = false;        // nothing moves any more, so the Pis are gone and stamps prove nothing

  [[nodiscard]] Block* entry() const { return blocks.front(); }
  [[nodiscard]] uint32_t nodeCount() const { return nodeCount_; }
  // False for a block that `analyze` has dropped, or joined to its predecessor.
  [[nodiscard]] bool holds(const Block* block) const {
    return block->order < blocks.size() && blocks[block->order] == block;
  }
  // Whether a pass may add that many nodes by copying code. If so, they count as added.
  bool mayGrowBy(size_t nodes);
  uint32_t newMark() { return ++mark_; }

  // Leaves only an empty entry block, and the settings.
  void clear();
  Block* newBlock();
  // The node is in no block yet.
  Node* make(Op op, Type type, std::span<Node* const> inputs);
  Node* make(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return make(op, type, std::span(inputs.begin(), inputs.size()));
  }
  // A node that has a Place, which the caller then sets. `index` may be null.
  Node* makeAccess(Op op, Type type, Node* base, Node* index, std::span<Node* const> operands = {});
  Node* clone(const Node* node);
  Node* insertBefore(Node* place, Op op, Type type, std::initializer_list<Node*> inputs);
  Node* newParameter(Type type);  // the next; it is in no block yet
  Node* newPhi(Block* block, Type type);
  void addInput(Node* node, Node* input);
  FrameState* clone(const FrameState* state);

  // Each constant exists once. An I32 or F32 is kept sign-extended.
  Node* constant(Type type, int64_t bits);
  Node* i32(int32_t value) { return constant(Type::I32, value); }
  Node* i64(int64_t value) { return constant(Type::I64, value); }
  Node* f32(float value) { return constant(Type::F32, std::bit_cast<int32_t>(value)); }
  Node* f64(double value) { return constant(Type::F64, std::bit_cast<int64_t>(value)); }
  Node* null() { return constant(Type::Ref, 0); }
  Node* address(const void* low) { return constant(Type::I32, reinterpret_cast<intptr_t>(low)); }
  Node* classConstant(vm::Class& type);
  Node* thread() { return thread_; }

  // A Pi that says that the value has the stamp, which must be true where the Pi is put. It is in no block yet.
  Node* makePi(Node* value, const Stamp& stamp);
  // The value itself if it proves the stamp, or else such a Pi just before `place`.
  Node* refineBefore(Node* place, Node* value, const Stamp& stamp);
  // Turns a guard that is known to pass into a Pi, so that its users still cannot move above it.
  static void turnIntoPi(Node* guard);

  // Takes the node out of its block. Its users get the replacement, behind a Pi if the node's stamp knew more.
  // Returns what they get.
  Node* replace(Node* node, Node* replacement);
  // The same with no Pi. The caller must make sure that the users' accesses stay proved.
  static void replaceUnchecked(Node* node, Node* replacement);
  static void remove(Node* node) { node->block->unlink(node); }

  void link(Block* from, Block* to);
  void jump(Block* from, Block* to);
  // Ends `from` with a branch to two new blocks.
  Node* branch(Block* from, Cond cond, Node* a, Node* b, float likelihood);
  // Also drops the phi inputs of the edge.
  static void removePredecessor(Block* block, size_t index);
  // Turns the block's terminator into a goto.
  static void keepOnlySuccessor(Block* block, size_t index);

  // Drops unreachable blocks, joins straight runs of blocks, and computes order, dominators, loops and frequencies.
  void analyze();
  // How many inputs, and if asked frame-state slots, name each node.
  [[nodiscard]] std::vector<uint32_t> countUses(bool inStates);

 private:
  void growConstants();

  uint32_t nodeCount_ = 0;
  uint32_t blockCount_ = 0;
  uint32_t mark_ = 0;
  size_t growth_ = 0;
  uint32_t constantCount_ = 0;
  std::vector<Node*> constants_;  // open addressing
  Node* thread_;
};

}  // namespace jit
