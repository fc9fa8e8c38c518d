// Finds the reductions of a loop. Each lane will keep a partial result of its own, which is right if nothing looks at a
// partial result. So all that depends on a reduction's phi must be a chain: the one operation applied to the chain and
// to some other value, or a choice between two chains by a condition that does not depend on any.
#include "jit/passes/vector_plan.h"

namespace jit {
namespace {

class ReductionFinder {
 public:
  explicit ReductionFinder(VectorPlan& plan) : plan_(plan) {}

  bool run() {
    for (Node* phi : plan_.loop.header->phis) {
      if (inductionStepOf(phi)) continue;
      if (!isInteger(phi->type) && !isFloat(phi->type)) return false;
      owners_[phi] = plan_.reductions.size();
      plan_.reductions.push_back({phi});
    }
    for (const Block* block : plan_.loop.blocks) {
      if (block != plan_.loop.header && !std::ranges::all_of(block->phis, [&](Node* phi) { return visit(phi); }))
        return false;
      for (Node* node : block->nodes()) {
        if (!visit(node)) return false;
      }
    }
    return std::ranges::all_of(plan_.reductions,
                               [&](const LoopReduction& each) { return each.op && ownerOf(each.phi->in(1)) == &each; });
  }

 private:
  LoopReduction* ownerOf(Node* value) {
    const auto found = owners_.find(value->root());
    return found != owners_.end() ? &plan_.reductions[found->second] : nullptr;
  }

  bool extend(Node* chain, const Node* link, std::optional<LaneOp> op) {
    LoopReduction& reduction = *ownerOf(chain);
    owners_[link] = &reduction - plan_.reductions.data();
    if (!op) return true;
    // Floating-point sums and products depend on their order.
    const bool isAssociative =
        *op == LaneOp::Min || *op == LaneOp::Max || (isInteger(link->type) && *op <= LaneOp::Xor && *op != LaneOp::Div);
    return isAssociative && std::exchange(reduction.op, op).value_or(*op) == *op;
  }

  // `chosen` is `ifTrue` if the test holds, and else `ifFalse`. With floats, the order would show in the sign of zero.
  bool addExtreme(const Node* test, const Node* chosen, Node* ifTrue, Node* ifFalse) {
    Node* a = test->in(0)->root();
    Node* b = test->in(1)->root();
    const Cond cond = test->cond();
    const bool choosesA = ifTrue->root() == a && ifFalse->root() == b;
    if (!isInteger(a->type) || cond < Cond::Lt || cond > Cond::Le || (ownerOf(a) != nullptr && ownerOf(b) != nullptr) ||
        !(choosesA || (ifTrue->root() == b && ifFalse->root() == a)))
      return false;
    const LaneOp op = (cond == Cond::Lt || cond == Cond::Le) == choosesA ? LaneOp::Min : LaneOp::Max;
    if (ownerOf(a) == nullptr) std::swap(a, b);
    plan_.extremes[chosen] = {op, a, b};
    return extend(a, chosen, op);
  }

  bool visitBranch(const Node* branch) {
    const List<Block*>& arms = branch->block->successors;
    auto isEmpty = [&](const Block* arm) {
      const Node* node = arm->first;
      while (node->is(Op::Pi)) node = node->next;
      return node->is(Op::Goto) && plan_.loop.contains(arm);
    };
    if (!std::ranges::all_of(arms, isEmpty)) return false;
    const Block* join = arms[0]->successors[0];
    if (join != arms[1]->successors[0] || join->predecessors.size() != 2 || join->phis.size() != 1) return false;
    const Node* phi = join->phis[0];
    return addExtreme(branch, phi, phi->in(join->predecessors.indexOf(arms[0])),
                      phi->in(join->predecessors.indexOf(arms[1])));
  }

  bool visit(Node* node) {
    size_t chains = 0;
    for (size_t i = 0; i < node->inputCount; ++i) chains += ownerOf(node->in(i)) != nullptr ? 1 : 0;
    if (chains == 0 || node->is(Op::Pi) || plan_.extremes.contains(node)) return true;
    if (node->is(Op::Branch)) return visitBranch(node);
    if (node->is(Op::Select) && (ownerOf(node->in(0)) != nullptr || ownerOf(node->in(1)) != nullptr))
      return addExtreme(node, node, node->in(2), node->in(3));
    if (node->is(Op::Select) || node->is(Op::Phi)) {
      for (size_t i = node->is(Op::Select) ? 2 : 0; i < node->inputCount; ++i) {
        if (ownerOf(node->in(i)) != ownerOf(node->lastInput())) return false;
      }
      return extend(node->lastInput(), node, std::nullopt);
    }
    if (chains != 1 || node->inputCount != 2 || !laneOpOf(node)) return false;
    const bool isFirst = ownerOf(node->in(0)) != nullptr;
    if (node->is(Op::Sub)) return isFirst && extend(node->in(0), node, LaneOp::Add);
    return extend(node->in(isFirst ? 0 : 1), node, laneOpOf(node));
  }

  VectorPlan& plan_;
  std::unordered_map<const Node*, size_t> owners_;  // for each link of a chain, the number of its reduction
};

}  // namespace

bool findReductions(VectorPlan& plan) { return ReductionFinder(plan).run(); }

}  // namespace jit
