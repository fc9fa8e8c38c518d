// Loop unrolling. A small counted loop gets a copy in front of it, which does several iterations for each test while
// that many are left. The original loop finishes the rest.
//
//                                        for (; i < n - 1; i += 2) { body(i); body(i + 1) }
//   for (; i < n; ++i) body(i)     =>    for (; i < n; ++i) body(i)
//
// The iterations run in their old order, and keep their other branches and exits. Each copy of a guard has its own
// frame state, so it deoptimises to its own iteration.
#include "jit/passes/cloning.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr float kLeastTrips = 20;
constexpr int kMostUnrolledNodes = 48;  // in all the copies of a body together

// Returns 1 if the loop should be left alone.
int copiesFor(const Loop& loop) {
  int size = 0;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      const bool mayStop =
          node->state != nullptr && !node->is(Op::Guard) && !node->is(Op::KeepAlive) && !node->mayFault();
      if (mayStop || node->is(Op::Call) || node->is(Op::Switch)) return 1;
      const bool isDisplacement = node->is(Op::Add) && node->type == Type::I64 && node->in(1)->isConst();
      const bool isFree = node->is(Op::Pi) || node->is(Op::Barrier) || node->is(Op::KeepAlive) || node->is(Op::Goto);
      if (!isFree && !isDisplacement) ++size;
    }
  }
  if (loop.trips < kLeastTrips || 2 * size > kMostUnrolledNodes) return 1;
  return 4 * size > kMostUnrolledNodes ? 2 : 4;
}

// How far an access's index moves in each iteration, if that is a small constant. An index of 32 bits is zero-extended
// in an address, which is right only for an array: the first iteration's index is in bounds, and so not negative.
std::optional<int64_t> strideOf(const Node* access, const Loop& loop, const CountedLoop& counted) {
  if (access->is(Op::Gather)) return std::nullopt;
  std::optional<int64_t> scale;
  if (access->index()->type == Type::I64) {
    scale = longScaleOf(access->index(), loop, counted);
  } else if (!access->place().isRaw() && counted.counter->type == Type::I32) {
    if (const auto index = LinearIndex::of(access->index(), loop, counted.counter)) scale = index->scale;
  }
  if (!scale || std::abs(*scale * counted.step) > kMostIndexOffset) return std::nullopt;
  return *scale * counted.step;
}

// An access whose later copies use the first copy's index, with a displacement.
struct SharedIndex {
  Node* access;
  int64_t stride;
  Node* first;
};

std::vector<SharedIndex> findSharedIndexes(const Loop& loop, const CountedLoop& counted) {
  std::vector<SharedIndex> shared;
  for (const Block* block : loop.blocks) {
    if (!runsEveryIteration(loop, block)) continue;
    for (Node* node : block->nodes()) {
      if (!node->has(PayloadBit::Place) || node->index() == nullptr) continue;
      if (const std::optional<int64_t> stride = strideOf(node, loop, counted))
        shared.push_back({node, *stride, nullptr});
    }
  }
  return shared;
}

bool unroll(Graph& graph, const Loop& loop) {
  const std::optional<CountedLoop> counted = loop.isInnermost ? CountedLoop::ofIntOrLong(loop) : std::nullopt;
  const int copies = counted && counted->cond != Cond::Ne ? copiesFor(loop) : 1;
  if (copies == 1) return false;
  std::vector<SharedIndex> indexes = findSharedIndexes(loop, *counted);
  Node* limit = shortenedLimit(graph, loop, *counted, copies);
  const size_t stays = counted->indexOfBody();
  RegionCopier copier(graph, loop);
  const Arrival header = copier.beginLoop(copier.detach());
  const float trips = loop.trips / static_cast<float>(copies);
  graph
      .branch(header.block, counted->strictCond(), header.values[loop.header->phis.indexOf(counted->counter)], limit,
              trips / (trips + 1))
      ->origin = counted->tester()->last->origin;
  Arrival arrival{header.block->successors[0], header.values};
  for (int iteration = 0; iteration < copies; ++iteration) {
    arrival = copier.copy(arrival);
    Graph::keepOnlySuccessor(copier.copyOf(counted->tester()), stays);
    for (SharedIndex& each : indexes) {
      Node* access = copier.copyOf(each.access);
      if (iteration == 0) each.first = access->index();
      access->inputs[1] = each.first;
      access->place().offset += static_cast<int32_t>(iteration * each.stride * (1 << access->place().scale));
    }
  }
  copier.closeLoop(header.block, arrival);
  copier.enterOriginal({header.block->successors[1], header.values});
  counted->expectFewIterations();
  copier.finish();
  return true;
}

}  // namespace

void unrollLoops(Graph& graph) { changeEachLoop(graph, unroll); }

}  // namespace jit
