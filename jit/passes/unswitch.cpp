// Loop unswitching: moves a loop-invariant branch out of a loop, by making one copy of the loop for each outcome.
//
//   loop { if (c) A else B }    =>    if (c) loop { A } else loop { B }
//
// The condition is pure and defined outside the loop, so testing it once, earlier, changes nothing that can be seen.
// What depended on the branch stays where it was, below its Pi. Code that ran under the branch now runs in every
// iteration, so its guards can be hoisted and its loop vectorised. The cases of a switch are taken out one at a time.
#include "jit/passes/cloning.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr float kLeastTrips = 4;
constexpr uint32_t kLargestLoop = 160;
constexpr float kLeastShareOfIterations = 0.4F;
constexpr float kLeastLikelihoodOfCase = 0.1F;
constexpr int kMostBranches = 4;  // that leave one loop; each may double its code

// A branch or switch takes this successor exactly when the condition holds.
struct Choice {
  Block* block;
  size_t successor;
  Condition condition;
};

std::optional<Choice> choiceIn(Graph& graph, Block* block) {
  const Node* test = block->last;
  if (test->is(Op::Branch)) return Choice{block, 0, {test->cond(), test->in(0), test->in(1)}};
  std::optional<Choice> best;
  float most = kLeastLikelihoodOfCase;
  for (size_t i = 0; test->is(Op::Switch) && i < block->successors.size(); ++i) {
    const int32_t* key = test->switchTable().onlyKeyOf(i);
    if (key == nullptr || block->successors[i]->likelihood < most) continue;
    most = block->successors[i]->likelihood;
    best = {block, i, {Cond::Eq, test->in(0), graph.i32(*key)}};
  }
  return best;
}

std::optional<Choice> findInvariantChoice(Graph& graph, const Loop& loop) {
  for (Block* block : loop.blocks) {
    if (block->frequency < loop.header->frequency * kLeastShareOfIterations) continue;
    const std::optional<Choice> choice = choiceIn(graph, block);
    if (choice && !loop.defines(choice->condition.a) && !loop.defines(choice->condition.b)) return choice;
  }
  return std::nullopt;
}

// A switch keeps the case that can no longer be taken, but its other cases now share all of its runs.
void ruleOut(const Choice& choice) {
  if (choice.block->last->is(Op::Branch)) return Graph::keepOnlySuccessor(choice.block, 1);
  const float rest = 1 - std::exchange(choice.block->successors[choice.successor]->likelihood, 0);
  for (Block* each : choice.block->successors)
    each->likelihood /= std::max(rest, std::numeric_limits<float>::epsilon());
}

bool unswitch(Graph& graph, const Loop& loop) {
  const std::optional<Choice> choice =
      loop.isInnermost && loop.trips >= kLeastTrips ? findInvariantChoice(graph, loop) : std::nullopt;
  if (!choice || sizeOf(loop) > kLargestLoop || !graph.mayGrowBy(sizeOf(loop))) return false;
  RegionCopier copier(graph, loop);
  const Arrival entry = copier.detach();
  const auto [cond, a, b] = choice->condition;
  graph.branch(entry.block, cond, a, b, choice->block->successors[choice->successor]->likelihood)->origin =
      choice->block->last->origin;
  const Arrival header = copier.beginLoop({entry.block->successors[0], entry.values});
  copier.closeLoop(header.block, copier.copy(header));
  copier.enterOriginal({entry.block->successors[1], entry.values});
  Graph::keepOnlySuccessor(copier.copyOf(choice->block), choice->successor);
  ruleOut(*choice);
  copier.finish();
  return true;
}

}  // namespace

void unswitchLoops(Graph& graph) {
  for (int round = 0; round < kMostBranches && changeEachLoop(graph, unswitch); ++round) {
    tidyUp(graph);
    hoistInvariants(graph);
  }
}

}  // namespace jit
