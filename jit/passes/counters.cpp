// Induction variable simplification: gives a loop the one counter, tested as it is, that the other loop passes look
// for.
//
//   for (i = 0; i + 4 <= n; i += 4)              for (t = 4; t <= n; t += 4)
//     b[j += 8] = a[i]                    =>       b[2 * t + j0] = a[t - 4]
//
// A test of the counter plus a constant becomes a test of a new counter that starts that much further on. Another
// variable that grows by a small multiple of the counter's step is computed from the counter. Both are exact, since all
// of this arithmetic wraps alike.
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr int32_t kLargestMultiple = 8;
constexpr float kLeastTrips = 4;

bool isVariableOf(const Loop& loop, const Node* value) {
  return value->is(Op::Phi) && value->block == loop.header && value->type == Type::I32 && stepOf(value).has_value();
}

// The phi's users get `multiple * counter + rest`. That comes first in the header, whose poll may be one of them.
void replaceBySum(Graph& graph, Node* phi, Node* counter, int32_t multiple, Node* rest) {
  Node* first = phi->block->first;
  Node* scaled = Inserter(graph, first)(Op::Mul, counter, graph.i32(multiple));
  Graph::replaceUnchecked(phi, graph.insertBefore(first, Op::Add, Type::I32, {scaled, rest}));
}

bool shiftCounter(Graph& graph, const Loop& loop) {
  Node* test = loop.header->last;
  if (!test->is(Op::Branch) || loop.contains(loop.header->successors[0]) == loop.contains(loop.header->successors[1]))
    return false;
  const size_t side = loop.defines(test->in(0)) ? 0 : 1;
  const Node* sum = test->in(side);
  if (loop.defines(test->in(1 - side)) || !sum->is(Op::Add) || !sum->in(1)->isConst() ||
      !isVariableOf(loop, sum->in(0)))
    return false;
  Node* old = sum->in(0);
  Node* step = graph.i32(*stepOf(old));
  Node* counter = graph.newPhi(loop.header, Type::I32);
  graph.addInput(counter, Inserter(graph, loop.preheader()->last)(Op::Add, old->in(0), sum->in(1)));
  for (size_t i = 1; i < old->inputCount; ++i)
    graph.addInput(counter,
                   graph.insertBefore(loop.header->predecessors[i]->last, Op::Add, Type::I32, {counter, step}));
  test->inputs[side] = counter;
  replaceBySum(graph, old, counter, 1, graph.constant(Type::I32, -sum->in(1)->bits()));
  return true;
}

bool isIndex(const Loop& loop, const Node* variable) {
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      if (!node->is(Op::Guard) || node->type != Type::I32) continue;
      if (const auto index = LinearIndex::of(node->in(0), loop, variable); index && index->scale != 0) return true;
    }
  }
  return false;
}

bool simplify(Graph& graph, const Loop& loop) {
  if (loop.trips < kLeastTrips) return false;
  bool changed = !CountedLoop::of(loop) && shiftCounter(graph, loop);
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  for (size_t i = counted ? loop.header->phis.size() : 0; i-- > 0;) {
    Node* phi = loop.header->phis[i];
    if (phi == counted->counter || !isVariableOf(loop, phi)) continue;
    const int32_t multiple = *stepOf(phi) / counted->step;
    if (multiple * counted->step != *stepOf(phi) || std::abs(multiple) > kLargestMultiple || !isIndex(loop, phi))
      continue;
    const Inserter make(graph, loop.preheader()->last);
    Node* rest = make(Op::Sub, phi->in(0), make(Op::Mul, counted->counter->in(0), graph.i32(multiple)));
    replaceBySum(graph, phi, counted->counter, multiple, rest);
    changed = true;
  }
  return changed;
}

}  // namespace

void simplifyCounters(Graph& graph) {
  if (changeEachLoop(graph, simplify)) numberValues(graph);
}

}  // namespace jit
