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

// Then the verifier may know more of the phi than its stamp says, and loads from it must not move above it.
bool isRefinedOnEveryWay(Node* phi, const Node* only) {
  return phi->type == Type::Ref && !only->isConst() &&
         std::none_of(phi->inputs, phi->inputs + phi->inputCount, [=](Node* input) { return input == only; });
}

bool replaceRedundantPhis(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    for (size_t i = block->phis.size(); i-- > 0;) {
      Node* phi = block->phis[i];
      Node* only = onlyInputOf(phi);
      if (only == nullptr) continue;
      const bool losesStamp =
          (phi->stamp.nonNull && !only->stamp.nonNull) ||
          (phi->stamp.klass != nullptr && phi->stamp.klass != only->stamp.klass && !only->stamp.exact);
      const bool isRefined = isRefinedOnEveryWay(phi, only);
      if ((losesStamp || isRefined) && block->predecessors.size() > 1) {
        only = graph.insertBefore(block->first, Op::Pi, phi->type, {only});
        only->stamp = phi->stamp;
        if (isRefined && isArrayOfReferences(phi->in(0)->stamp)) only->flags |= kStays;
      }
      Graph::replace(phi, only);
      changed = true;
    }
  }
  return changed;
}

void inferLoopStamps(Graph& graph) {
  std::vector<Node*> phis;
  for (size_t i = graph.loops.size(); i-- > 0;) {
    for (Node* phi : graph.loops[i]->header->phis) {
      if (phi->type != Type::Ref || phi->in(0)->isNull()) continue;
      phi->stamp = phi->in(0)->stamp;
      phis.push_back(phi);
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (Node* phi : phis) {
      const Stamp before = phi->stamp;
      for (size_t i = 0; i < phi->inputCount; ++i) phi->stamp = meetStamps(phi, phi->in(i));
      changed |=
          before.klass != phi->stamp.klass || before.exact != phi->stamp.exact || before.nonNull != phi->stamp.nonNull;
    }
  }
}

}  // namespace

void simplifyPhis(Graph& graph) {
  constexpr int kMostRounds = 8;
  for (int round = 0; round < kMostRounds && replaceRedundantPhis(graph); ++round) {
  }
  inferLoopStamps(graph);
}

}  // namespace jit
