// A volatile store needs a fence only to keep it ahead of the next volatile or acquiring load, so the fence can wait
// until then. Often a locked instruction or another volatile store comes first, and one fence serves for all.
//
//   store volatile a;  fence                store a
//   store volatile b;  fence        =>      store b
//   x = compare-and-set c                   x = compare-and-set c
//
// A fence that is still due is paid before a call, a return or a loop. The deoptimiser has a fence of its own, so
// guards and slow paths need none. No path gets more fences than it had.
#include "jit/x64/back_end.h"

namespace jit {
namespace {

bool isLocked(const Node* node) {
  if (node->is(Op::Fence)) return node->ordering().order == MemoryOrder::Volatile;
  return node->has(PayloadBit::MemoryAccess) && !node->isLoadOrStore();
}

bool mayReadInOrder(const Node* node) {
  if (node->is(Op::Load)) return node->memory().order >= MemoryOrder::Acquire;
  if (node->is(Op::Fence)) return node->ordering().order == MemoryOrder::Acquire;
  return node->is(Op::Call) || node->is(Op::Return) || node->is(Op::Unwind);
}

void fenceBefore(Graph& graph, Node* place) {
  graph.insertBefore(place, Op::Fence, Type::Void, {})->ordering().order = MemoryOrder::Volatile;
}

// Returns whether a fence is due at the end of the block.
bool delayWithin(Graph& graph, const Block* block, bool isDue) {
  for (Node* node : block->nodes()) {
    if (node->is(Op::Store) && node->memory().order == MemoryOrder::Volatile) {
      node->memory().order = MemoryOrder::Release;
      isDue = true;
    } else if (isLocked(node)) {
      isDue = false;
    } else if (mayReadInOrder(node) && std::exchange(isDue, false)) {
      fenceBefore(graph, node);
    }
  }
  return isDue;
}

}  // namespace

void delayFences(Graph& graph) {
  std::vector<bool> isDueAfter(graph.blocks.size());
  auto owes = [&](const Block* block) -> bool { return isDueAfter[block->order]; };
  for (const Block* block : graph.blocks) {
    // A back edge has not been seen yet and so owes nothing, which makes a loop's entry pay.
    const bool isDue = !block->predecessors.empty() && std::ranges::all_of(block->predecessors, owes);
    isDueAfter[block->order] = delayWithin(graph, block, isDue);
  }
  // No edge is critical, so a path that alone owes a fence at a merge has a block of its own to pay in.
  for (const Block* block : graph.blocks) {
    const bool carriesOn = !block->isLoopHeader() && std::ranges::all_of(block->predecessors, owes);
    for (const Block* predecessor : block->predecessors) {
      if (!carriesOn && owes(predecessor)) fenceBefore(graph, predecessor->last);
    }
  }
}

}  // namespace jit
