// What the vectoriser finds out about a loop before it changes anything. vectorize.cpp explains the whole.
#pragma once

#include <unordered_map>

#include "jit/passes/linear.h"

namespace jit {

// Accesses to one object, or to native memory, that stay a constant distance apart. They share one pointer.
struct Stream {
  Node* leader;  // the first of them
  Linear index;  // the leader's

  // In bytes for each iteration.
  [[nodiscard]] int64_t stride() const { return index.step * (int64_t{1} << leader->place().scale); }
};

struct LoopAccess {
  Node* node;
  size_t stream;
  int64_t offset;  // in bytes from the stream's leader
  // With a stride of several elements, the elements that one iteration passes over are a group.
  int members = 1;
  int member = 0;
  size_t turn = 0;  // a vector of accesses is made after those with lower turns
  FrameState* faultState = nullptr;

  [[nodiscard]] bool isStore() const { return node->is(Op::Store); }
  [[nodiscard]] Access element() const { return node->place().access; }
  [[nodiscard]] int size() const { return sizeOf(element()); }
  [[nodiscard]] int64_t groupOffset() const { return offset - int64_t{member} * size(); }
  [[nodiscard]] bool isInGroupOf(const LoopAccess& other) const {
    return stream == other.stream && groupOffset() == other.groupOffset() && isStore() == other.isStore() &&
           plainLane(element()) == plainLane(other.element());
  }
  // Whether a group of bytes or shorts is handled as one wider lane, which takes only shifts to divide.
  [[nodiscard]] bool isPacked() const {
    return isNarrowerThanInt(element()) && std::has_single_bit<unsigned>(members) &&
           members * size() <= sizeOf(Access::I64);
  }
};

// A phi that only gathers values with one associative operation.
struct LoopReduction {
  Node* phi;
  std::optional<LaneOp> op;
  std::vector<Node*> terms;  // only of a loop that has been rolled up: what one copy of its body adds
};

// `if (term > chain) chain = term`, or the like, which is a minimum or a maximum.
struct Extreme {
  LaneOp op;
  Node* chain;
  Node* term;
};

// Must hold in every iteration, and is tested before the first. The limit is an invariant int or long.
struct Bound {
  Linear value;
  Cond cond;  // Lt, Le, Gt or Ge
  Node* limit;
};

struct VectorPlan {
  const Loop& loop;
  CountedLoop counted;
  std::vector<Stream> streams;
  std::vector<LoopAccess> accesses;  // in the order of the program
  std::vector<LoopReduction> reductions;
  std::unordered_map<const Node*, Extreme> extremes;
  std::vector<Bound> bounds;
  std::vector<Node*> exits;  // the guards and branches that may end the loop before its count does
  int copies = 1;            // how often the programmer has repeated the body; strides are those of one copy
  bool isRising = true;      // whether the first lane is the earliest iteration
  bool readsAhead = false;   // a group's load reaches beyond the last element that the loop reads

  [[nodiscard]] int64_t strideOf(const LoopAccess& access) const { return streams[access.stream].stride() / copies; }
  [[nodiscard]] bool hasStores() const { return std::ranges::any_of(accesses, &LoopAccess::isStore); }
  [[nodiscard]] bool isConditional(const Node* node) const { return !runsEveryIteration(loop, node->block); }
  // Whether a vector may make the access for an iteration that would not have.
  [[nodiscard]] bool isSpeculative(const LoopAccess& access) const {
    return !exits.empty() || isConditional(access.node);
  }
};

// Null if the loop has a shape that cannot be vectorised.
std::optional<VectorPlan> planVectorLoop(Graph& graph, const Loop& loop);
// vector_reductions.cpp. Returns false if some phi is neither an induction variable nor a reduction.
bool findReductions(VectorPlan& plan);
// vector_rolling.cpp. If the body is several copies of one, leaves only the first in the plan.
void rollUp(VectorPlan& plan);

// The operation on lanes that a scalar node stands for.
std::optional<LaneOp> laneOpOf(const Node* node);

}  // namespace jit
