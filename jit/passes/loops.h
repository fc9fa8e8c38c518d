// What the loop passes share: which memory a loop writes, induction variables, and putting a copy in front of a loop.
#pragma once

#include <optional>
#include <vector>

#include "jit/ir/fold.h"

namespace jit {

// The node is a store or a CopyArray.
inline Alias aliasWrittenBy(const Node* node) {
  return node->is(Op::CopyArray) ? elementAlias(node->elements().access) : node->place().alias;
}

// The memory that a loop may write.
class LoopWrites {
 public:
  explicit LoopWrites(const Loop& loop);

  [[nodiscard]] bool mayChange(const Node* load) const;
  // Whether more than a few of the iterations make a call, take a lock or pass a fence.
  [[nodiscard]] bool oftenClobbers() const { return oftenClobbers_; }

 private:
  std::vector<Alias> aliases_;
  bool clobbers_ = false;
  bool oftenClobbers_ = false;
};

// The nodes that make code, which is what a copy costs.
uint32_t sizeOf(const Block* block);
uint32_t sizeOf(const Loop& loop);

// Calls `change` for each loop that runs often enough to matter, inner before outer. It returns whether it changed the
// graph, which it must leave analysed. The loops that it makes are not visited. Returns whether any call returned true.
bool changeEachLoop(Graph& graph, bool (*change)(Graph&, const Loop&));
bool takesUnknownTime(const Node* node);
// Null if there is none.
Node* pollIn(const Block* block);
Node* pollOf(const Loop& loop);

// The checkpoint that describes the entry into the loop, or null.
const Node* checkpointBefore(const Loop& loop);
// The checkpoint to which a guard in the preheader can deoptimise. Null if there is none, or if such a guard has
// failed in an earlier compilation.
const Node* checkpointForHoisting(const Loop& loop);
FrameState* stateForHoisting(const Loop& loop);
bool runsEveryIteration(const Loop& loop, const Block* block);

// What a phi of a loop's header grows by in every iteration, if that is a small constant.
std::optional<int32_t> stepOf(const Node* phi);

// A loop that goes on while `counter cond limit`, and adds `step` to the counter in each iteration.
struct CountedLoop {
  Node* counter;
  Node* limit;
  Cond cond;  // Lt or Le for a positive step, Gt or Ge for a negative one; or Ne for a step of 1
  int32_t step;
  Block* body;  // where the test has passed

  static std::optional<CountedLoop> of(const Loop& loop, Type counterType = Type::I32);
  static std::optional<CountedLoop> ofIntOrLong(const Loop& loop);
  [[nodiscard]] Block* tester() const { return body->predecessors[0]; }
  [[nodiscard]] size_t indexOfBody() const { return tester()->successors.indexOf(body); }
  // For a loop that only finishes what a wider copy in front of it has left.
  void expectFewIterations() const;
  // Makes the loop's test `counter cond bound`.
  void testAgainst(Node* bound) const;
  // Whether a 64-bit value is the counter, or the counter widened.
  [[nodiscard]] bool isWideCounter(const Node* value) const {
    return (value->is(Op::Convert) && counter->type == Type::I32 ? value->in(0)->root() : value) == counter;
  }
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

// No wider type can hold sums of a long counter's values, so guards keep its start and its limit within this of zero.
constexpr int64_t kFarEnd = int64_t{1} << 61;
void requireFarFromOverflow(Graph& graph, const Loop& loop, const CountedLoop& counted, FrameState* state);

constexpr int64_t kLargestLongScale = int64_t{1} << 20;

// How much a 64-bit value grows when the counter grows by one, if that is a constant within kLargestLongScale.
std::optional<int64_t> longScaleOf(Node* value, const Loop& loop, const CountedLoop& counted, int depth = 6);

// The largest distance, in elements, that is folded into an address. It keeps a displacement far inside 32 bits.
constexpr int64_t kMostIndexOffset = 4096;

// While the counter has not reached this limit, at least `iterations` more are to come. It saturates, and never wraps.
Node* shortenedLimit(Graph& graph, const Loop& loop, const CountedLoop& counted, int iterations);
// Returns a new block, which the preheader now leads to in place of the loop's header.
Block* prependLoop(Graph& graph, const Loop& loop);

// Makes nodes, folds them, and inserts those that remain just before a given node.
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
  [[nodiscard]] Node* widened(Node* value) const {
    return value->type == Type::I64 ? value : (*this)(Op::Convert, Type::I64, {value});
  }
  // Inserts a guard, unless constants already meet the condition.
  void require(const Condition& condition, FrameState* state, Reason reason = Reason::Hoisted) const;

 private:
  Graph& graph_;
  Node* place_;
};

}  // namespace jit
