// Complete unrolling: replaces a short loop with constant bounds by a copy of its body for each iteration.
//
//   for (i = 0; i < 3; ++i) sum += a[i]     =>     sum += a[0];  sum += a[1];  sum += a[2]
//
// The counter is a constant in each copy, so its tests are decided here and the arithmetic on it folds. An array that
// is indexed only by constants can be removed by escape analysis, which is how the array of a varargs call vanishes.
#include "jit/passes/cloning.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr int kMostTrips = 8;  // a longer loop is left for the vectoriser
constexpr uint32_t kMostNodes = 240;
constexpr int kDeepestNest = 3;

std::optional<int> constantTripsOf(const CountedLoop& counted) {
  const Node* start = counted.counter->in(0)->root();
  if (!start->isConst() || !counted.limit->isConst()) return std::nullopt;
  auto counter = static_cast<int32_t>(start->bits());
  for (int trips = 0; trips <= kMostTrips; ++trips) {
    if (!holdsFor(counted.cond, Type::I32, counter, counted.limit->bits())) return trips;
    if (__builtin_add_overflow(counter, counted.step, &counter)) break;
  }
  return std::nullopt;
}

bool flatten(Graph& graph, const Loop& loop) {
  const std::optional<CountedLoop> counted = loop.isInnermost ? CountedLoop::of(loop) : std::nullopt;
  const std::optional<int> trips = counted ? constantTripsOf(*counted) : std::nullopt;
  if (!trips || *trips * sizeOf(loop) > kMostNodes || !graph.mayGrowBy(*trips * sizeOf(loop))) return false;
  const size_t stays = counted->indexOfBody();
  if (Node* poll = pollOf(loop)) poll->become(Op::Checkpoint);
  RegionCopier copier(graph, loop);
  Arrival arrival = copier.detach();
  for (int i = 0; i < *trips; ++i) {
    arrival = copier.copy(arrival);
    Graph::keepOnlySuccessor(copier.copyOf(counted->tester()), stays);
  }
  // What is left of the original is the last test, which fails.
  copier.enterOriginal(arrival);
  Graph::keepOnlySuccessor(counted->tester(), 1 - stays);
  copier.finish();
  return true;
}

}  // namespace

void flattenLoops(Graph& graph) {
  for (int depth = 0; depth < kDeepestNest && changeEachLoop(graph, flatten); ++depth) tidyUp(graph);
}

}  // namespace jit
