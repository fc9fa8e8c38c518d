// A node with no effect is dead unless a live node or its frame state names it. Marking from the effects also finds
// the phis that only feed each other.
#include <unordered_map>

#include "jit/ir/barriers.h"
#include "jit/passes/passes.h"

namespace jit {

void dropCheckpoints(Graph& graph) {
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->is(Op::Checkpoint)) Graph::remove(node);
    }
  }
}

void removeDeadCode(Graph& graph) {
  std::vector<uint8_t> isLive(graph.nodeCount());
  std::vector<Node*> work;
  auto keep = [&](Node* node) {
    if (std::exchange(isLive[node->id], 1) == 0) work.push_back(node);
  };
  std::unordered_multimap<const Node*, Node*> stores;  // into a new object, which matter only if it does
  const uint32_t visited = graph.newMark();
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      const bool isPureCall = node->is(Op::Call) && !node->clobbersMemory();
      if ((node->is(Op::Store) || isOmittedWithItsAccess(graph, node)) && node->base()->isAllocation()) {
        stores.emplace(node->in(0), node);
      } else if (!node->isDroppable() && !isPureCall) {
        keep(node);
      }
      // Running out of memory is an effect that programs provoke on purpose.
      if (node->is(Op::NewArray) && !(node->in(0)->isConst() && node->in(0)->bits() < 1024)) keep(node);
    }
  }
  while (!work.empty()) {
    const Node* node = work.back();
    work.pop_back();
    for (size_t i = 0; i < node->inputCount; ++i) keep(node->in(i));
    if (node->state != nullptr) node->state->forEachSlot(visited, keep);
    if (!node->isAllocation()) continue;
    for (auto [store, end] = stores.equal_range(node); store != end; ++store) keep(store->second);
  }
  for (Block* block : graph.blocks) {
    auto isDead = [&](const Node* node) { return isLive[node->id] == 0; };
    block->phis.truncate(std::remove_if(block->phis.begin(), block->phis.end(), isDead) - block->phis.begin());
    for (Node* node : block->nodes()) {
      if (isDead(node)) Graph::remove(node);
    }
  }
}

}  // namespace jit
