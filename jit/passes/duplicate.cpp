// Tail duplication: gives a path its own copy of the block in which it merges with others, if much of that copy folds.
//
//   e = found ? node : null                   if (found) use(node)
//   if (e != null) use(e)           =>        else ...
//   else ...
//
// In the copy each phi is the value from that path. A test that the value's constant or stamp decides then goes, and an
// object that was allocated on the path no longer escapes into the phi. Inlining makes many such merges, since a callee
// returns from several places and its caller tests the result.
#include "jit/ir/facts.h"
#include "jit/passes/cloning.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

// How many nodes it is worth copying in order to save each of these.
constexpr uint32_t kWorthOfBranch = 14;
constexpr uint32_t kWorthOfGuard = 4;
constexpr uint32_t kWorthOfAllocation = 30;
// Each change takes time in proportion to the graph's size, and is charged as a growth of this share of it.
constexpr float kCostOfRepair = 0.04F;
constexpr float kLeastFrequency = 0.2F;
constexpr float kLeastFirstFrequency = 4;  // in code that has not yet been found to stay hot

class Merge {
 public:
  Merge(Graph& graph, Block* block) : graph_(graph), block_(block) {}

  [[nodiscard]] bool isWorthCopying(size_t edge) const {
    if (block_->predecessors[edge]->frequency < (graph_.isHot ? kLeastFrequency : kLeastFirstFrequency)) return false;
    uint32_t worth = 0;
    bool readsNewObject = false;
    for (const Node* node : block_->nodes()) {
      if (node->is(Op::Call)) return false;
      if (node->inputCount == 0 || !isOwnPhi(node->in(0))) continue;
      Node* value = valueOn(edge, node->in(0));
      if (node->is(Op::Load)) {
        readsNewObject |= value->root()->isAllocation() || value->root()->is(Op::Box);
      } else if (node->is(Op::Switch) ? value->isConst() : node->hasCondition() && isDecided(node, edge)) {
        worth += node->hasEffect(kTerminator) ? kWorthOfBranch : kWorthOfGuard;
      }
    }
    return worth + (readsNewObject ? kWorthOfAllocation : 0) >= std::max(sizeOf(block_), 1U);
  }

  // The loop passes need a loop to have one preheader, and its test, increment and range checks to be in one place.
  [[nodiscard]] bool shapesLoop() const {
    if (block_->isLoopHeader() || (block_->last->is(Op::Goto) && block_->successors[0]->isLoopHeader() &&
                                   block_->successors[0]->predecessors[0] == block_))
      return true;
    const std::optional<CountedLoop> counted =
        block_->loop != nullptr ? CountedLoop::ofIntOrLong(*block_->loop) : std::nullopt;
    if (!counted) return false;
    if (counted->tester() == block_ || counted->counter->in(1)->root()->block == block_) return true;
    for (const Node* node : block_->nodes()) {
      if (node->is(Op::Guard) && LinearIndex::of(node->in(0), *block_->loop, counted->counter)) return true;
    }
    return false;
  }

 private:
  [[nodiscard]] bool isOwnPhi(Node* value) const {
    return value->root()->is(Op::Phi) && value->root()->block == block_;
  }
  [[nodiscard]] Node* valueOn(size_t edge, Node* value) const {
    return isOwnPhi(value) ? value->root()->in(edge) : value;
  }

  [[nodiscard]] bool isDecided(const Node* test, size_t edge) const {
    const Condition condition{test->cond(), valueOn(edge, test->in(0)), valueOn(edge, test->in(1))};
    return Facts(graph_.arena).decide(condition, block_->predecessors[edge]).has_value();
  }

  Graph& graph_;
  Block* block_;
};

bool duplicate(Graph& graph, Block* block) {
  const Merge merge(graph, block);
  std::vector<size_t> edges;
  // From last to first, because detaching an edge renumbers the later ones. The original keeps at least one.
  for (size_t edge = block->predecessors.size(); edge-- > 0 && edges.size() + 1 < block->predecessors.size();) {
    if (merge.isWorthCopying(edge)) edges.push_back(edge);
  }
  const auto repair = static_cast<size_t>(static_cast<float>(graph.nodeCount()) * kCostOfRepair);
  if (edges.empty() || merge.shapesLoop() || !graph.mayGrowBy(repair + edges.size() * sizeOf(block))) return false;
  RegionCopier copier(graph, std::vector{block});
  for (const size_t edge : edges) copier.copy(copier.detach(edge));
  copier.finish();
  return true;
}

}  // namespace

void duplicateMerges(Graph& graph) {
  constexpr int kMostRounds = 3;  // a copy's exits are new merges
  for (int round = 0; round < kMostRounds; ++round) {
    std::vector<Block*> merges;
    std::ranges::copy_if(graph.blocks, std::back_inserter(merges),
                         [](const Block* block) { return !block->phis.empty() && !block->isLoopHeader(); });
    std::ranges::stable_sort(merges, std::greater(), &Block::frequency);
    bool changed = false;
    for (Block* block : merges) changed |= graph.holds(block) && duplicate(graph, block);
    if (!changed) return;
    tidyUp(graph);
  }
}

}  // namespace jit
