// Global value numbering, with constant folding and the removal of redundant tests.
//
//   %a = add %x %y                      %a = add %x %y
//   %p = guard ne %o null       =>      %p = guard ne %o null
//   %b = add %x %y                      (users of %b get %a)
//   %q = guard ne %o null               (users of %q get %p)
//
// In reverse postorder, each node is folded, and then replaced if an equal node dominates it. A guard or branch is
// removed if the guards and branches that dominate it decide its condition. The guard's users then depend on the test
// that proved it, or on a Pi that stays where the guard was, so they still cannot move above the proof.
#include "jit/ir/facts.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

class ValueNumbering {
 public:
  explicit ValueNumbering(Graph& graph) : graph_(graph), facts_(graph.arena) {}

  // Returns whether the control flow changed.
  bool run() {
    std::vector<bool> isReached(graph_.blocks.size());
    isReached[0] = true;
    for (Block* block : graph_.blocks) {
      if (!isReached[block->order]) continue;
      noteBranchInto(block);
      for (Node* node : block->nodes()) {
        visit(node);
        if (node == block->last) break;
      }
      for (const Block* successor : block->successors) isReached[successor->order] = true;
    }
    return changedFlow_;
  }

 private:
  void noteBranchInto(Block* block) {
    if (block->predecessors.size() != 1 || !block->predecessors[0]->last->is(Op::Branch)) return;
    const Node* branch = block->predecessors[0]->last;
    const Condition condition{branch->block->successors[0] == block ? branch->cond() : negate(branch->cond()),
                              branch->in(0), branch->in(1)};
    facts_.add(condition, block, nullptr);
  }

  // Simplifies the node's condition in place. A guard whose result may be used must go on testing the same operand.
  Condition conditionOf(Node* node) {
    Condition condition{node->cond(), node->in(0), node->in(1)};
    if (!node->is(Op::Guard) || node->mayChangeOperand()) condition = simplify(condition);
    condition.a = facts_.refine(condition.a, node->block);
    node->test().cond = condition.cond;
    node->inputs[0] = condition.a;
    node->inputs[1] = condition.b;
    if (node->is(Op::Guard)) node->type = condition.a->type;
    return condition;
  }

  void visitGuard(Node* guard) {
    if (guard->mayChangeOperand()) guard->stamp = {};
    const Condition condition = conditionOf(guard);
    const std::optional<Facts::Verdict> verdict = facts_.decide(condition, guard->block);
    guard->stamp = strengthen(guard->stamp, refineStamp(condition));
    if (!verdict) return facts_.add(condition, guard->block, guard);
    if (!verdict->holds) return endAt(guard);
    if (guard->type != Type::Ref && verdict->witness != nullptr) {
      graph_.replace(guard, verdict->witness);
    } else {
      Graph::turnIntoPi(guard);
      visitPi(guard);
    }
  }

  // What follows a guard that always fails is dead, and need not even be well typed.
  void endAt(Node* guard) {
    Block* block = guard->block;
    for (Block* successor : block->successors)
      Graph::removePredecessor(successor, successor->predecessors.indexOf(block));
    block->successors.truncate(0);
    while (block->last != guard) Graph::remove(block->last);
    const Reason reason = guard->speculation().reason;
    guard->become(Op::Deopt);
    guard->speculation().reason = reason;
    guard->type = Type::Void;
    guard->inputCount = 0;
    changedFlow_ = true;
  }

  // A Pi of a number stands for a range that no stamp shows, so it stays.
  void visitPi(Node* pi) {
    if (pi->type != Type::Ref) return;
    Node* input = facts_.refine(pi->in(0), pi->block);
    if (input->proves(pi->stamp)) {
      graph_.replace(pi, input);
      return;
    }
    pi->inputs[0] = input;
    pi->stamp = strengthen(pi->stamp, input->stamp);
    facts_.addRefinement(pi);
  }

  void visit(Node* node) {
    if (node->is(Op::Guard)) return visitGuard(node);
    if (node->is(Op::Pi)) return visitPi(node);
    if (node->is(Op::Branch) || node->is(Op::Select)) {
      if (const std::optional<Facts::Verdict> verdict = facts_.decide(conditionOf(node), node->block)) {
        if (node->is(Op::Branch)) return keepOnly(node, verdict->holds ? 0 : 1);
        graph_.replace(node, node->in(verdict->holds ? 2 : 3));
        return;
      }
    }
    if (node->is(Op::Switch) && node->in(0)->isConst())
      return keepOnly(node, node->switchTable().successorFor(node->in(0)->bits()));
    Node* result = fold(graph_, node);
    if (result == node && ValueTable::accepts(node)) result = values_.share(node, node->block);
    if (result != node) graph_.replace(node, result);
  }

  void keepOnly(const Node* terminator, size_t successor) {
    Graph::keepOnlySuccessor(terminator->block, successor);
    changedFlow_ = true;
  }

  Graph& graph_;
  Facts facts_;
  ValueTable values_;
  bool changedFlow_ = false;
};

}  // namespace

void numberValues(Graph& graph) {
  constexpr int kMostRounds = 3;
  for (int round = 0; round < kMostRounds && ValueNumbering(graph).run(); ++round) {
    graph.analyze();
    simplifyPhis(graph);
  }
}

}  // namespace jit
