// If-conversion: turns a branch that only chooses between cheap values into conditional moves.
//
//   branch lt %a %b -> b1 b2
//   b1: %next = add %a 1                    %next = add %a 1
//   b3: %r = phi %next %b          =>       %r = select lt %a %b %next %b
//
// The arms have no effects and cannot fault, so computing both changes nothing that can be seen. It pays only where the
// processor would mispredict the branch, so the profile must show that both arms are taken.
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr int kMostWork = 3;  // the operations in both arms together
constexpr int kMostSelects = 2;
constexpr float kLeastLikelihood = 0.12F;  // if an arm is rarer than this, the branch is predicted well

// The cost of running the arm unconditionally. It is more than kMostWork if that would be unsafe.
int costOf(const Block* arm) {
  int cost = 0;
  for (const Node* node : arm->nodes()) {
    const bool isCheap = node->hasEffect(kPure) && isInteger(node->type) && !node->is(Op::Div) && !node->is(Op::Rem);
    if (isCheap) {
      ++cost;
    } else if (!node->is(Op::Goto) && !node->is(Op::Checkpoint) && !(node->is(Op::Pi) && node->type == Type::Ref)) {
      return kMostWork + 1;
    }
  }
  return cost;
}

bool isWorthConverting(const Block* block) {
  const Node* branch = block->last;
  if (!branch->is(Op::Branch) || isTypeTest(branch->cond()) ||
      (isFloat(branch->in(0)->type) && branch->cond() <= Cond::Ne))
    return false;
  const Block* first = block->successors[0];
  const Block* second = block->successors[1];
  if (costOf(first) + costOf(second) > kMostWork || first->successors[0] != second->successors[0] ||
      first->successors[0]->isLoopHeader())
    return false;
  const Block* join = first->successors[0];
  const size_t a = join->predecessors.indexOf(block->successors[0]);
  const size_t b = join->predecessors.indexOf(block->successors[1]);
  int choices = 0;
  bool onlyConstants = true;
  for (const Node* phi : join->phis) {
    if (phi->in(a) == phi->in(b)) continue;
    if (isFloat(phi->type)) return false;
    ++choices;
    onlyConstants &= phi->in(a)->isConst() && phi->in(b)->isConst();
  }
  return choices <= kMostSelects &&
         (onlyConstants || std::min(first->likelihood, second->likelihood) >= kLeastLikelihood);
}

void convert(Graph& graph, Block* block) {
  Node* branch = block->last;
  Block* join = block->successors[0]->successors[0];
  const size_t a = join->predecessors.indexOf(block->successors[0]);
  const size_t b = join->predecessors.indexOf(block->successors[1]);
  for (const Block* arm : block->successors) {
    for (Node* node : arm->nodes()) {
      if (node == arm->last) continue;
      node->is(Op::Pi) ? Graph::replaceUnchecked(node, node->in(0)) : Graph::remove(node);
      if (node->hasEffect(kPure)) block->insertBefore(branch, node);
    }
  }
  for (Node* phi : join->phis) {
    Node* chosen = phi->in(a);
    if (chosen != phi->in(b)) {
      chosen = graph.insertBefore(branch, Op::Select, phi->type, {branch->in(0), branch->in(1), chosen, phi->in(b)});
      chosen->test().cond = branch->cond();
    }
    // Only phis used the arms' Pis, and a phi's stamp holds whichever arm is chosen.
    phi->inputs[a] = graph.refineBefore(branch, chosen, phi->stamp);
  }
  Graph::keepOnlySuccessor(block, 0);
}

}  // namespace

void convertBranches(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    if (!isWorthConverting(block)) continue;
    convert(graph, block);
    changed = true;
  }
  if (changed) graph.analyze();
}

}  // namespace jit
