// Reassociation: in a loop, combines last the operand that comes from the previous iteration.
//
//   hash = hash * 31 + a[i] + 7      =>      hash = hash * 31 + (a[i] + 7)
//
// A processor overlaps iterations, so a loop takes as long as the longest chain of operations that runs from one
// iteration into the next. This takes operations off that chain. Integer addition and the bitwise operations are
// associative and commutative even when they wrap, so the result is the same.
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

bool isAssociative(const Node* node) {
  return isInteger(node->type) && (node->is(Op::Add) || node->is(Op::Xor) || node->is(Op::Or) || node->is(Op::And));
}

void reassociate(Graph& graph, const Loop& loop, const std::vector<uint32_t>& uses) {
  std::vector<bool> isCarried(uses.size());  // whether the value waits for the previous iteration
  auto waits = [&](const Node* value) { return value->id < isCarried.size() && isCarried[value->id]; };
  // A counter runs far ahead of the rest of its loop, so nothing waits for it.
  for (const Node* phi : loop.header->phis) isCarried[phi->id] = !stepOf(phi);
  for (const Block* block : loop.blocks) {
    for (Node* node : block->nodes()) {
      for (size_t i = 0; i < node->inputCount; ++i) isCarried[node->id] = isCarried[node->id] || waits(node->in(i));
      if (!isAssociative(node) || waits(node->in(0)) == waits(node->in(1))) continue;
      Node* early = node->in(waits(node->in(0)) ? 1 : 0);
      const Node* inner = node->in(waits(node->in(0)) ? 0 : 1);
      if (inner->op != node->op || inner->block != block || uses[inner->id] != 1 ||
          waits(inner->in(0)) == waits(inner->in(1)))
        continue;
      const size_t late = waits(inner->in(0)) ? 0 : 1;
      node->inputs[0] = inner->in(late);
      node->inputs[1] = Inserter(graph, node)(node->op, inner->in(1 - late), early);
    }
  }
}

}  // namespace

void reassociateChains(Graph& graph) {
  if (graph.loops.empty()) return;
  const std::vector<uint32_t> uses = graph.countUses(true);
  for (const Loop* loop : graph.loops) {
    if (loop->isInnermost) reassociate(graph, *loop, uses);
  }
}

}  // namespace jit
