// Code sinking: computes a value only on the rarer path that uses it.
//
//   %next = add %i 1                        branch eq %x %key -> b1 b2
//   branch eq %x %key -> b1 b2      =>      b1: %next = add %i 1
//   b1: return %next                            return %next
//
// A pure node may stand anywhere between its inputs and its users. Of the blocks that dominate all its users, it goes
// to the one that runs least often. Users are placed before their inputs, so a whole expression moves.
#include "jit/passes/passes.h"

namespace jit {
namespace {

// Moving a node keeps its inputs alive for longer, so it must save at least this share of the node's runs.
constexpr float kLeastSaving = 0.5F;

bool maySink(const Node* node) {
  auto isNumber = [](const Node* value) { return isInteger(value->type) || isFloat(value->type); };
  if (!node->hasEffect(kPure) || !isNumber(node) || node->is(Op::Decode)) return false;
  for (size_t i = 0; i < node->inputCount; ++i) {
    if (!isNumber(node->in(i))) return false;
  }
  return true;
}

}  // namespace

void sinkCode(Graph& graph) {
  std::vector<Block*> usedIn(graph.nodeCount());  // the nearest block that dominates all the uses seen so far
  auto use = [&](const Node* value, Block* block) {
    if (value->block != nullptr)
      usedIn[value->id] = usedIn[value->id] != nullptr ? commonDominator(usedIn[value->id], block) : block;
  };
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) {
      for (size_t i = 0; i < phi->inputCount; ++i) use(phi->in(i), block->predecessors[i]);
    }
  }
  for (size_t index = graph.blocks.size(); index-- > 0;) {
    Block* block = graph.blocks[index];
    const uint32_t visited = graph.newMark();
    for (Node *node = block->last, *previous = nullptr; node != nullptr; node = previous) {
      previous = node->previous;
      Block* best = block;
      for (Block* each = maySink(node) ? usedIn[node->id] : nullptr; each != nullptr && each != block;
           each = each->dominator) {
        if (each->frequency < std::min(best->frequency, block->frequency * (1 - kLeastSaving))) best = each;
      }
      if (best != block) {
        Graph::remove(node);
        best->insertBefore(best->first->is(Op::Caught) ? best->first->next : best->first, node);
      }
      for (size_t i = 0; i < node->inputCount; ++i) use(node->in(i), best);
      if (node->state != nullptr) node->state->forEachSlot(visited, [&](const Node* value) { use(value, block); });
    }
  }
}

}  // namespace jit
