// Work is counted in nodes, each weighted by the frequency of its block. The code subtracts the work of a whole call at
// its entry, and that of a whole iteration at the poll of a loop. That finds the code which takes the most time, as
// sampling would, but needs no thread and gives the same answer in every run.
#include "jit/runtime/metering.h"

#include <numeric>

#include "jit/passes/loops.h"

namespace jit {
namespace {

// A caller is worth compiling again for the sake of its callees, but less so the further they are.
constexpr float kShareOfCallee = 0.5F;
constexpr float kWorkOfUnknownCallee = 30;
// A meter in a shorter loop would slow it down.
constexpr float kLeastMeteredIteration = 40;
constexpr int32_t kProbingDivisor = 8;
constexpr int32_t kLeastCharges = 16;  // that it takes to run a meter out
// If a meter at any other loop runs out, the frame has not passed an entry or its own loop for a long time.
constexpr int32_t kPatienceOfOtherLoops = 4;

CallCost costOfCallee(const Node* call) {
  const Callee& callee = call->callee();
  if (callee.isToC()) return {};
  if (callee.kind != CallKind::Direct) return {kWorkOfUnknownCallee, 1};
  const MethodProfile* profile = MethodProfile::ifAny(*callee.method);
  return profile != nullptr ? profile->cost : CallCost{};
}

CallCost costOf(const Block* block, float shareOfCallees) {
  CallCost cost{static_cast<float>(sizeOf(block))};
  for (const Node* node : block->nodes()) {
    if (!node->is(Op::Call)) continue;
    const CallCost callee = costOfCallee(node);
    cost.work += callee.work * shareOfCallees;
    cost.dispatches += callee.dispatches;
  }
  return {cost.work * block->frequency, cost.dispatches * block->frequency};
}

// On-stack replacement takes over only a frame of one scope, whose objects all exist.
bool canMoveFrom(const Node* poll) { return poll->state->caller == nullptr && poll->state->objects.empty(); }

int32_t budgetFor(bool isProbing, const Options& options) {
  constexpr int32_t kThousand = 1000;
  return options.hotWork * kThousand / (isProbing ? kProbingDivisor : 1);
}

}  // namespace

CallCost estimateCost(const Graph& graph) {
  // Recursion, and loops that were never seen to end, would make these grow with each compilation.
  constexpr float kMost = 1e6F;
  CallCost total{};
  float returnsOfNewObjects = 0;
  for (const Block* block : graph.blocks) {
    const CallCost cost = costOf(block, kShareOfCallee);
    total.work = std::min(total.work + cost.work, kMost);
    total.dispatches = std::min(total.dispatches + cost.dispatches, kMost);
    const Node* last = block->last;
    if (last->is(Op::Return) && last->inputCount != 0 &&
        (last->in(0)->root()->isAllocation() || last->in(0)->root()->is(Op::Box)))
      returnsOfNewObjects += block->frequency;
  }
  constexpr float kUsually = 0.5F;
  total.returnsNewObject = returnsOfNewObjects >= kUsually;
  return total;
}

bool placeMeters(Compilation& compilation) {
  Graph& graph = compilation.graph;
  const bool isProbing = compilation.isProbing;
  std::vector<float> work(graph.blocks.size());
  for (const Block* block : graph.blocks) work[block->order] = costOf(block, isProbing ? 0 : kShareOfCallee).work;
  const float most = static_cast<float>(budgetFor(isProbing, compilation.options)) / kLeastCharges;
  auto amountOf = [&](float total) { return static_cast<int32_t>(std::clamp(total, 1.0F, std::max(most, 1.0F))); };

  bool hasMeters = false;
  for (const Loop* loop : graph.loops) {
    // The outer loop of strips has its poll at its end.
    Node* poll = pollOf(*loop) != nullptr ? pollOf(*loop) : pollIn(loop->header->predecessors[1]);
    float iteration = 0;
    for (const Block* block : loop->blocks) iteration += work[block->order] / loop->header->frequency;
    if (poll == nullptr || (!isProbing && iteration < kLeastMeteredIteration)) continue;
    const bool isOwn = loop->parent == nullptr && canMoveFrom(poll);
    Node* meter = graph.insertBefore(poll, Op::CountDown, Type::Void, {});
    meter->charge() = {{vm::lowAddress(isOwn ? &compilation.meters->atOwnLoop : &compilation.meters->atOtherLoop)},
                       amountOf(iteration)};
    meter->state = poll->state;
    hasMeters = true;
  }
  for (Node* node : graph.entry()->nodes()) {
    if (!node->is(Op::CountDown)) continue;
    const bool isTrivial = !isProbing && graph.blocks.size() == 1 && work[0] < kWorkOfUnknownCallee;
    if (isTrivial) {
      Graph::remove(node);
    } else {
      node->charge().amount = amountOf(std::accumulate(work.begin(), work.end(), 0.0F));
      hasMeters = true;
    }
  }
  return hasMeters;
}

void fillMeters(Meters& meters, bool isProbing, const Options& options) {
  const int32_t budget = budgetFor(isProbing, options);
  meters = {budget, budget, isProbing ? budget * kPatienceOfOtherLoops : budget};
}

}  // namespace jit
