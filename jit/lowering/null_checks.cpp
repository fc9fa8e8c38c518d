// Implicit null checks: an access near the start of an object faults if the object is null, because the first page of
// memory is never mapped. The signal handler then deoptimises as the guard would have.
//
//   guard ne %p null [state]    =>    %x = load %p.x, faulting to [state]
//   %x = load %p.x
//
// Only nodes with no effect may lie between the two, since the interpreter will run them again.
#include "jit/ir/vectors.h"
#include "jit/lowering/lowering.h"
#include "port/virtual_memory.h"

namespace jit {
namespace {

constexpr int kFurthestAccess = 6;

void merge(Node* guard) {
  if (guard->cond() != Cond::Ne || !guard->in(1)->isNull() || guard->in(0)->isConst()) return;
  // An uncounted failure leaves the code in place, so it could cost a signal again and again.
  if (guard->speculation().reason == Reason::Uncounted) return;
  if (holdsVector(guard->state)) return;  // the signal handler would not find it in its register
  Node* node = guard->next;
  for (int distance = 0; distance < kFurthestAccess; ++distance, node = node->next) {
    if (node->isLoadOrStore() && node->base() == guard->in(0)) {
      MemoryAccess& memory = node->memory();
      if (node->index() != nullptr || node->mayFault() || static_cast<uint32_t>(memory.offset) >= port::kPageSize)
        return;
      memory.fault = Fault::OnNull;
      memory.reason = guard->speculation().reason;
      node->state = guard->state;
      return Graph::remove(guard);
    }
    if (!node->hasEffect(kPure)) return;
  }
}

}  // namespace

void mergeNullChecks(Graph& graph) {
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->is(Op::Guard)) merge(node);
    }
  }
}

}  // namespace jit
