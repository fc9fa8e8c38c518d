// Finds the high-level nodes of a graph, and has each replaced.
#include "jit/lowering/expansion.h"
#include "jit/lowering/lowering.h"

namespace jit {
namespace {

using Expander = void (*)(Expansion&);

Expander expanderOf(const Node* node) {
  switch (node->op) {
    case Op::New:
    case Op::NewArray:
      return expandAllocation;
    case Op::Box:
      return expandBox;
    case Op::Freeze:
      return expandFreeze;
    case Op::Lock:
      return expandLock;
    case Op::Unlock:
      return expandUnlock;
    case Op::Barrier:
      return expandBarrier;
    case Op::RangeBarrier:
      return expandRangeBarrier;
    case Op::Guard:
    case Op::Branch:
      return node->testsType() ? expandTypeTest : nullptr;
    case Op::Call:
      return node->callee().dispatches() ? expandDispatch : nullptr;
    default:
      return nullptr;
  }
}

// The users of a Pi or of a guard get the value that it refined.
void dropRefinement(Node* node) {
  if (node->is(Op::Guard)) {
    node->forward = node->in(0);
    node->type = Type::Void;
  } else {
    Graph::replaceUnchecked(node, node->is(Op::Pi) ? node->in(0) : nullptr);
  }
}

}  // namespace

void lower(Graph& graph, bool optimize) {
  std::vector<Node*> highLevel;
  std::vector<Node*> refinements;
  highLevel.reserve(graph.nodeCount());
  refinements.reserve(graph.nodeCount());
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (expanderOf(node) != nullptr) {
        highLevel.push_back(node);
      } else if (node->is(Op::Pi) || node->is(Op::Guard) || node->is(Op::Checkpoint)) {
        refinements.push_back(node);
      }
    }
  }
  // Last to first, so that each node moves to a new block only once, and an expansion still sees its inputs' stamps.
  const size_t blockCount = graph.blocks.size();
  for (size_t i = highLevel.size(); i-- > 0;) {
    Expansion code(graph, highLevel[i], optimize);
    graph.origin = highLevel[i]->origin;
    expanderOf(highLevel[i])(code);
  }
  graph.origin = nullptr;
  for (Node* node : refinements) dropRefinement(node);
  graph.isLowered = true;
  if (graph.blocks.size() != blockCount) graph.analyze();
}

}  // namespace jit
