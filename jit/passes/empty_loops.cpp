// Removes counted loops that have no effect, and computes the last values of their variables directly.
//
//   for (i = 0; i < n; ++i) sum += k      =>      trips = max(n, 0);  i = trips;  sum += trips * k
//
// Each variable must grow by an invariant amount in every iteration. Integer arithmetic wraps, so the product equals
// the repeated sum. The loop has no poll, so `strips` has shown that its counter does not overflow, and that it ends.
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

// Null unless the phi grows by an invariant integer.
Node* incrementOf(const Loop& loop, const Node* phi) {
  const Node* next = phi->in(1)->root();
  if (!isInteger(phi->type) || !next->is(Op::Add)) return nullptr;
  Node* other = next->in(next->in(0)->root() == phi ? 1 : 0);
  return next->in(other == next->in(1) ? 0 : 1)->root() == phi && !loop.defines(other) ? other : nullptr;
}

bool isEmpty(const Loop& loop) {
  if (loop.blocks.size() != 2 || loop.header->first != loop.header->last) return false;
  for (const Node* node : loop.blocks[1]->nodes()) {
    if (!node->isDroppable() && !node->is(Op::Goto)) return false;
  }
  return std::ranges::all_of(loop.header->phis, [&](const Node* phi) { return incrementOf(loop, phi) != nullptr; });
}

Node* tripsOf(Graph& graph, const Inserter& make, const CountedLoop& counted) {
  Node* start = make.widened(counted.counter->in(0));
  Node* limit = make.widened(counted.limit);
  Node* distance = counted.step > 0 ? make(Op::Sub, limit, start) : make(Op::Sub, start, limit);
  const int64_t stride = std::abs(counted.step);
  distance = make(Op::Add, distance, graph.i64(counted.cond == counted.strictCond() ? stride - 1 : stride));
  return make(Op::Div, make(Op::Max, distance, graph.i64(0)), graph.i64(stride));
}

}  // namespace

void removeEmptyLoops(Graph& graph) {
  bool changed = false;
  for (const Loop* loop : graph.loops) {
    const std::optional<CountedLoop> counted = isEmpty(*loop) ? CountedLoop::ofIntOrLong(*loop) : std::nullopt;
    if (!counted || counted->cond == Cond::Ne) continue;
    const Inserter make(graph, loop->preheader()->last);
    Node* trips = tripsOf(graph, make, *counted);
    for (Node* phi : loop->header->phis) {
      Node* count = phi->type == Type::I32 ? make(Op::Convert, Type::I32, {trips}) : trips;
      phi->inputs[0] = make(Op::Add, phi->in(0), make(Op::Mul, count, incrementOf(*loop, phi)));
    }
    Graph::keepOnlySuccessor(loop->header, 1 - counted->indexOfBody());
    changed = true;
  }
  if (changed) graph.analyze();
}

}  // namespace jit
