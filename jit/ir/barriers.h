// The collector's barriers as the IR sees them. gc/barrier.h has the policy's description; this makes nodes from it.
#pragma once

#include "gc/barrier.h"
#include "jit/ir/graph.h"

namespace jit {

gc::SlotBarrier barrierAt(const Graph& graph, BarrierPoint point);

// The Barrier node that goes with an access, which stores or has loaded `value`. It is in no block yet. Null if the
// access is not to a reference in the heap, or if the policy has no barrier at that point.
Node* makeBarrier(Graph& graph, BarrierPoint point, const Node* access, Node* value);

// Whether the node is a barrier that the policy lets go when its access is optimised away.
inline bool isOmittedWithItsAccess(const Graph& graph, const Node* node) {
  return node->is(Op::Barrier) && barrierAt(graph, node->barrier().point).mayOmit.withItsAccess;
}

// Whether the node writes references into the heap, the policy has a barrier after such a write, and none follows
// before the next safepoint or the end of the block.
bool lacksBarrier(const Graph& graph, const Node* node);

// Whether the policy has a barrier that must run even for an access that the compiler could do without.
bool mustSeeEveryAccess(const Graph& graph);

}  // namespace jit
