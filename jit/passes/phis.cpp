// Removes redundant phis, and infers the stamps of the others.
//
//   %a = phi %x %a                 (users of %a get %x)
//   %b = phi %left %right     =>   %b = phi %left %right class=Point nonnull
//
// A phi whose inputs are all one value, or the phi itself, is that value. Any other phi has whatever stamp all its
// inputs have. In a loop the inference is optimistic: a phi starts with the stamp of the value that enters the loop,
// and is weakened until nothing changes, which is an induction over the iterations.
#include "jit/ir/facts.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

// Null if the phi has two different inputs besides itself. Pis and guards of one value count as that value.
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
      // The value that enters a loop dominates all of it, so there its Pis and guards can be kept.
      graph.replace(phi, block->isLoopHeader() ? phi->in(0) : only);
      changed = true;
    }
  }
  return changed;
}

// The stamp that the phi's first `count` inputs all have.
Stamp meetInputs(Node* phi, size_t count) {
  for (size_t i = 0; i < count; ++i) Node::resolve(phi->inputs[i]);
  return meetStamps({phi->inputs, count});
}

void inferStamps(Graph& graph) {
  std::vector<std::pair<Node*, Stamp>> phis;  // each with its earlier stamp, since stamps never get weaker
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
