// Dead-code elimination, by marking and sweeping.
//
//   %unused = mul %a %b
//   %p = new Point
//   store %p.x %a            =>
//   return %a                      return %a
//
// Marking starts at the nodes with effects, and follows inputs and frame states. That also finds phis that only feed
// each other. A store into a new object counts as an effect only once the object is live.
#include <unordered_map>

#include "jit/ir/barriers.h"
#include "jit/passes/passes.h"

namespace jit {

// Programs allocate huge arrays in order to run out of memory, so an unused array is removed only if it is this short.
constexpr int64_t kDroppableArrayLength = 1024;

void dropCheckpoints(Graph& graph) {
  graph.hasCheckpoints = false;
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->is(Op::Checkpoint)) Graph::remove(node);
    }
  }
}

void removeDeadCode(Graph& graph) {
  std::vector<uint8_t> isLive(graph.nodeCount());
  std::vector<Node*> work;
  work.reserve(graph.nodeCount());
  auto keep = [&](Node* node) {
    if (std::exchange(isLive[node->id], 1) == 0) work.push_back(node);
  };
  std::unordered_multimap<const Node*, Node*> stores;  // for each new object, the stores into it and their barriers
  const uint32_t visited = graph.newMark();
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      const bool isPureCall = node->is(Op::Call) && !node->clobbersMemory();
      const bool fillsObject = node->is(Op::Store) || node->is(Op::Freeze) || isOmittedWithItsAccess(graph, node);
      if (fillsObject && node->in(0)->isAllocation()) {
        stores.emplace(node->in(0), node);
      } else if (!node->isDroppable() && !isPureCall) {
        keep(node);
      }
      if (node->is(Op::NewArray) && !(node->in(0)->isConst() && node->in(0)->bits() < kDroppableArrayLength))
        keep(node);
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
