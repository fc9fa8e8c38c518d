// Loop unswitching: moves a loop-invariant branch out of a loop, by making one copy of the loop for each outcome.
//
//   loop { if (c) A else B }    =>    if (c) loop { A } else loop { B }
//
// The condition is pure and defined outside the loop, so testing it once, earlier, changes nothing that can be seen.
// What depended on the branch stays where it was, below its Pi. Code that ran under the branch now runs in every
// iteration, so its guards can be hoisted and its loop vectorised.
#include "jit/passes/cloning.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr float kLeastTrips = 4;
constexpr uint32_t kLargestLoop = 160;
constexpr float kLeastShareOfIterations = 0.4F;
constexpr int kMostBranches = 3;  // that leave one loop; each doubles its code

Node* findInvariantBranch(const Loop& loop) {
  for (const Block* block : loop.blocks) {
    Node* branch = block->last;
    if (branch->is(Op::Branch) && !loop.defines(branch->in(0)) && !loop.defines(branch->in(1)) &&
        block->frequency >= loop.header->frequency * kLeastShareOfIterations)
      return branch;
  }
  return nullptr;
}

bool unswitch(Graph& graph, const Loop& loop) {
  Node* branch = loop.isInnermost && loop.trips >= kLeastTrips ? findInvariantBranch(loop) : nullptr;
  if (branch == nullptr || sizeOf(loop) > kLargestLoop || !graph.mayGrowBy(sizeOf(loop))) return false;
  RegionCopier copier(graph, loop);
  const Arrival entry = copier.detach();
  graph.branch(entry.block, branch->cond(), branch->in(0), branch->in(1), branch->block->successors[0]->likelihood)
      ->origin = branch->origin;
  const Arrival header = copier.beginLoop({entry.block->successors[0], entry.values});
  copier.closeLoop(header.block, copier.copy(header));
  copier.enterOriginal({entry.block->successors[1], entry.values});
  Graph::keepOnlySuccessor(copier.copyOf(branch->block), 0);
  Graph::keepOnlySuccessor(branch->block, 1);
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
