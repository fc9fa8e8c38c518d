// What the passes ask about a loop.
#pragma once

#include <optional>
#include <vector>

#include "jit/ir/fold.h"

namespace jit {

// Of a Store or a CopyArray.
inline Alias aliasWrittenBy(const Node* node) {
  return node->is(Op::CopyArray) ? elementAlias(node->elements().access) : node->place().alias;
}

// The memory that a loop may write.
class LoopWrites {
 public:
  explicit LoopWrites(const Loop& loop);

  [[nodiscard]] bool mayChange(const Node* load) const;
  // Whether calls, locks or fences are more than a rarity in it.
  [[nodiscard]] bool oftenClobbers() const { return oftenClobbers_; }

 private:
  std::vector<Alias> aliases_;
  bool clobbers_ = false;
  bool oftenClobbers_ = false;
};

// Where a guard that is made before the loop can deoptimise to; null if that has failed before.
const Node* checkpointForHoisting(const Loop& loop);
FrameState* stateForHoisting(const Loop& loop);
bool runsEveryIteration(const Loop& loop, const Block* block);

// A loop that goes on while `counter cond limit`, and adds `step` to the counter in each iteration.
struct CountedLoop {
  Node* counter;
  Node* limit;
  Cond cond;  // Lt or Le for a positive step, Gt or Ge for a negative one; or Ne for a step of 1
  int32_t step;
  Block* body;  // where the test has passed

  static std::optional<CountedLoop> of(const Loop& loop);
  // Makes the loop's test `counter cond bound`.
  void testAgainst(Node* bound) const;
  [[nodiscard]] Cond strictCond() const { return step > 0 ? Cond::Lt : Cond::Gt; }
  [[nodiscard]] bool mayOverflow() const {
    return !(cond == Cond::Lt && step == 1) && !(cond == Cond::Gt && step == -1);
  }
};

// scale * counter + offset + sign * invariant, in 32 bits.
struct LinearIndex {
  int64_t scale = 0;
  int64_t offset = 0;
  Node* invariant = nullptr;
  int sign = 1;

  static std::optional<LinearIndex> of(Node* value, const Loop& loop, const Node* counter, int depth = 4);
  bool operator==(const LinearIndex&) const = default;
};

// For putting a wider copy in front of a loop of one block, which is left to do the last few iterations.
// While the counter falls short of this limit, `iterations` more are to come.
Node* shortenedLimit(Graph& graph, const Loop& loop, const CountedLoop& counted, int iterations);
// Returns the copy's header, which the preheader now leads to.
Block* prependLoop(Graph& graph, const Loop& loop);
// Gives that header its test, an exit into the loop and a body, which is returned.
Block* closeLoop(Graph& graph, const Loop& loop, Block* header, const Condition& goesOn, float trips);

// Makes folded nodes just before a place.
class Inserter {
 public:
  Inserter(Graph& graph, Node* place) : graph_(graph), place_(place) {}

  Node* operator()(Op op, Type type, std::initializer_list<Node*> inputs) const {
    Node* node = graph_.make(op, type, inputs);
    Node* folded = fold(graph_, node);
    if (folded == node) place_->block->insertBefore(place_, node);
    return folded;
  }
  Node* operator()(Op op, Node* a, Node* b) const { return (*this)(op, a->type, {a, b}); }
  [[nodiscard]] Node* widened(Node* value) const { return (*this)(Op::Convert, Type::I64, {value}); }

 private:
  Graph& graph_;
  Node* place_;
};

}  // namespace jit
