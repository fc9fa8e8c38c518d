// Loop peeling: runs a copy of the first iteration before the loop.
//
//                                             if (more) {
//   sum = given                                 sum = new Sum(given.value + x)
//   while (more)                    =>          while (more) sum = new Sum(sum.value + x)
//     sum = new Sum(sum.value + x)            }
//
// The iterations run in their old order, so nothing that can be seen changes. It pays where the first iteration differs
// from the rest, in one of three ways:
//
// - An object that the loop carries is new in all but the first, so that escape analysis can keep it in registers.
// - A variable has one value in all but the first, as a flag named `first` does.
// - A guard on something invariant cannot be hoisted. Its copy then dominates the loop, and decides it.
#include "jit/passes/cloning.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr float kLeastTrips = 3;
constexpr uint32_t kLargestLoop = 200;
constexpr float kUsualShare = 0.3F;  // of the iterations

template <typename Test>
bool anyUsualNode(const Loop& loop, Test test) {
  for (const Block* block : loop.blocks) {
    if (block->frequency < loop.header->frequency * kUsualShare) continue;
    for (const Node* node : block->nodes()) {
      if (test(node)) return true;
    }
  }
  return false;
}

bool isNewObject(Node* value) { return value->root()->is(Op::New) || value->root()->is(Op::Box); }

bool carriesNewObject(const Loop& loop, const Node* phi) {
  if (isNewObject(phi->in(0))) return false;
  for (size_t i = 1; i < phi->inputCount; ++i) {
    if (!isNewObject(phi->in(i))) return false;
  }
  auto isCarried = [&](Node* value) { return value->root() == phi || value->root() == phi->in(1)->root(); };
  return !anyUsualNode(loop, [&](const Node* node) {
    if (node->is(Op::Store)) return isCarried(node->lastInput());
    for (size_t i = 0; node->is(Op::Call) && i < node->inputCount; ++i) {
      if (isCarried(node->in(i))) return true;
    }
    return false;
  });
}

bool settlesAfterOneIteration(const Loop& loop, const Node* phi) {
  for (size_t i = 1; i < phi->inputCount; ++i) {
    if (!phi->in(i)->isConst() || phi->in(i) != phi->in(1)) return false;
  }
  return anyUsualNode(loop, [&](const Node* node) { return node->is(Op::Branch) && node->in(0)->root() == phi; });
}

bool repeatsInvariantGuard(const Loop& loop) {
  return stateForHoisting(loop) == nullptr && anyUsualNode(loop, [&](const Node* node) {
           return node->is(Op::Guard) && !loop.defines(node->in(0)) && !loop.defines(node->in(1)) &&
                  runsEveryIteration(loop, node->block);
         });
}

bool peel(Graph& graph, const Loop& loop) {
  if (loop.trips < kLeastTrips) return false;
  const bool gains = repeatsInvariantGuard(loop) || std::ranges::any_of(loop.header->phis, [&](const Node* phi) {
                       return carriesNewObject(loop, phi) || settlesAfterOneIteration(loop, phi);
                     });
  if (!gains || sizeOf(loop) > kLargestLoop || !graph.mayGrowBy(sizeOf(loop))) return false;
  RegionCopier copier(graph, loop);
  copier.enterOriginal(copier.copy(copier.detach()));
  if (Node* poll = pollOf(loop)) copier.copyOf(poll)->become(Op::Checkpoint);
  copier.finish();
  return true;
}

}  // namespace

void peelLoops(Graph& graph) {
  if (changeEachLoop(graph, peel)) tidyUp(graph);
}

}  // namespace jit
