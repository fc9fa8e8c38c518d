// A phi whose inputs are all one value, or the phi itself, is that value. Any other phi knows what all its inputs know:
// starting from the entry's stamp and weakening until nothing changes is induction over the iterations of a loop.
#include "jit/ir/facts.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

Node* onlyInputOf(Node* phi) {
  Node* only = nullptr;
  bool refinementsDiffer = false;
  for (size_t i = 0; i < phi->inputCount; ++i) {
    Node* input = phi->in(i);
    if (input->root() == phi) continue;
    if (only != nullptr && only->root() != input->root()) return nullptr;
    refinementsDiffer |= only != nullptr && only != input;
    only = input;
  }
  return refinementsDiffer ? only->root() : only;
}

bool replaceRedundantPhis(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    for (size_t i = block->phis.size(); i-- > 0;) {
      Node* phi = block->phis[i];
      Node* only = onlyInputOf(phi);
      if (only == nullptr) continue;
      // What enters a loop is available throughout it, refinements and all.
      graph.replace(phi, block->isLoopHeader() ? phi->in(0) : only);
      changed = true;
    }
  }
  return changed;
}

// Of the first `count` inputs.
Stamp meetInputs(Node* phi, size_t count) {
  for (size_t i = 0; i < count; ++i) Node::resolve(phi->inputs[i]);
  return meetStamps({phi->inputs, count});
}

void inferStamps(Graph& graph) {
  std::vector<std::pair<Node*, Stamp>> phis;  // each with what was known before, which it must keep
  for (const Block* block : graph.blocks) {
    for (Node* phi : block->phis) {
      if (phi->type != Type::Ref || (block->isLoopHeader() && phi->in(0)->isNull())) continue;
      phis.emplace_back(phi, phi->stamp);
      phi->stamp = strengthen(phi->stamp, meetInputs(phi, block->isLoopHeader() ? 1 : phi->inputCount));
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& [phi, known] : phis) {
      const Stamp weakened = strengthen(known, meet(phi->stamp, meetInputs(phi, phi->inputCount)));
      changed |= !implies(weakened, phi->stamp);
      phi->stamp = weakened;
    }
  }
}

}  // namespace

void simplifyPhis(Graph& graph) {
  constexpr int kMostRounds = 8;
  for (int round = 0; round < kMostRounds && replaceRedundantPhis(graph); ++round) {
  }
  inferStamps(graph);
}

}  // namespace jit
