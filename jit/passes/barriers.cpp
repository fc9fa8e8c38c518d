// Barrier elimination: removes the collector's barriers where its policy says that they would do nothing useful.
//
//   %p = new Point                  %p = new Point
//   store %p.left %x                store %p.left %x
//   barrier %p.left %x        =>
//   store %q.next %p                store %q.next %p
//   barrier %q.next %p              barrier %q.next %p
//   store %q.next %x                store %q.next %x
//   barrier %q.next %x
//
// A policy may allow three omissions (gc::Omissions): for a store of null, for a holder that has just been allocated,
// and for a slot whose barrier has just run. "Just" means with no safepoint since, because only at a safepoint can the
// collector move the holder or clean a card. An array that may be long does not count as a new holder.
#include "jit/ir/barriers.h"

#include "jit/ir/views.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

// A longer list would make a block with many stores take quadratic time.
constexpr size_t kMostRemembered = 16;

bool isSameBarrier(const Node* a, const Node* b) {
  return a->barrier().point == b->barrier().point && a->place() == b->place() &&
         a->base()->root() == b->base()->root() &&
         (a->index() == nullptr ? b->index() == nullptr
                                : b->index() != nullptr && a->index()->root() == b->index()->root());
}

// What has happened since the last safepoint.
struct Recent {
  const Node* allocation = nullptr;
  std::vector<const Node*> barriers;  // only those of the current block
};

bool mayBeNewHolder(Node* allocation) {
  if (!allocation->is(Op::NewArray)) return true;
  const Node* length = as<Op::NewArray>(allocation).length()->root();
  return length->isConst() && length->bits() <= gc::kLongestNewHolder;
}

bool mayOmit(const Graph& graph, const Node* node, const Recent& recent) {
  if (node->is(Op::RangeBarrier))
    return graph.barriers->copy.mayOmit.forNewHolder && as<Op::RangeBarrier>(node).array()->root() == recent.allocation;
  const auto barrier = as<Op::Barrier>(node);
  const gc::Omissions allowed = barrierAt(graph, barrier->point).mayOmit;
  return (allowed.forNull && barrier.value()->root()->isNull()) ||
         (allowed.forNewHolder && barrier.base()->root() == recent.allocation) ||
         (allowed.whenRepeated &&
          std::ranges::any_of(recent.barriers, [=](const Node* each) { return isSameBarrier(each, node); }));
}

}  // namespace

void omitBarriers(Graph& graph) {
  graph.hasAllBarriers = false;
  std::vector<const Node*> allocationAtEnd(graph.blocks.size());
  Recent recent;
  for (const Block* block : graph.blocks) {
    recent.allocation = block->predecessors.size() == 1 ? allocationAtEnd[block->predecessors[0]->order] : nullptr;
    recent.barriers.clear();
    for (Node* node : block->nodes()) {
      if (node->isSafepoint()) {
        recent.allocation = node->isAllocation() && mayBeNewHolder(node) ? node : nullptr;
        recent.barriers.clear();
      } else if (node->is(Op::Barrier) || node->is(Op::RangeBarrier)) {
        if (mayOmit(graph, node, recent)) {
          Graph::remove(node);
        } else if (node->is(Op::Barrier) && recent.barriers.size() < kMostRemembered) {
          recent.barriers.push_back(node);
        }
      }
    }
    allocationAtEnd[block->order] = recent.allocation;
  }
}

}  // namespace jit
