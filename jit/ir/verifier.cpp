#include "jit/ir/verifier.h"

#include <fmt/core.h>

#include "jit/ir/proofs.h"

namespace jit {
namespace {

class Verifier {
 public:
  explicit Verifier(Graph& graph) : graph_(graph), defined_(graph.nodeCount()) {}

  std::string run() {
    for (const Block* block : graph_.blocks) checkBlock(block);
    for (const Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) checkPhi(phi);
    }
    return fault_;
  }

 private:
  void expect(bool holds, const Node* node, const char* what) {
    if (!holds && fault_.empty()) fault_ = fmt::format("%{} in b{} {}", node->id, node->block->id, what);
  }

  [[nodiscard]] bool isAvailable(const Node* value, const Block* block) const {
    if (value->isConst() || value->is(Op::Thread)) return true;
    return value->type != Type::Void && defined_[value->id] && value->block->dominates(block);
  }

  void checkEdges(const Block* block) {
    const Node* last = block->last;
    const size_t count = block->successors.size();
    const size_t wanted = last->is(Op::Goto) ? 1 : (last->is(Op::Branch) || last->is(Op::Catch) ? 2 : 0);
    expect(last->is(Op::Switch) ? count > 1 : count == wanted, last, "has the wrong number of successors");
    expect(!last->is(Op::Catch) || (last->previous != nullptr && last->previous->is(Op::Call)), last,
           "follows no call");
    for (Block* successor : block->successors) {
      expect(successor->predecessors.indexOf(const_cast<Block*>(block)) < successor->predecessors.size(), last,
             "is unknown to a successor");
      expect(count == 1 || successor->predecessors.size() == 1, last, "has a critical edge");
      expect(successor->order > block->order || successor->dominates(block), last,
             "closes a loop that has two entries");
    }
    for (size_t i = 0; block->isLoopHeader() && i < block->predecessors.size(); ++i) {
      expect(block->dominates(block->predecessors[i]) == (i != 0), last,
             "is in a loop header whose only entry is not its first");
    }
  }

  void checkBlock(const Block* block) {
    if (block->last == nullptr) {
      if (fault_.empty()) fault_ = fmt::format("b{} is empty", block->id);
      return;
    }
    for (const Node* phi : block->phis) defined_[phi->id] = true;
    for (const Node* node : block->nodes()) {
      expect(node->block == block && !node->is(Op::Phi), node, "is in the wrong place");
      expect(node->hasProperty(kTerminator) == (node == block->last), node,
             "is a terminator out of place, or should be one");
      for (size_t i = 0; i < node->inputCount; ++i) {
        expect(isAvailable(node->in(i), block), node, "has an input that does not dominate it");
        expect(!node->in(i)->mayChangeOperand(), node, "uses a guard that may come to yield something else");
      }
      checkTypes(node);
      checkStamps(node);
      checkState(node);
      defined_[node->id] = true;
    }
    checkEdges(block);
  }

  void checkTypes(const Node* node) {
    if (node->op >= Op::Add && node->op <= Op::Round) {
      const bool takesDistance = isShift(node->op) || node->is(Op::Rol);
      for (size_t i = 0; i < node->inputCount; ++i) {
        expect(node->in(i)->type == (takesDistance && i == 1 ? Type::I32 : node->type), node,
               "has an operand of the wrong type");
      }
    }
    if (node->hasCondition() && !isTypeTest(node->cond))
      expect(node->in(0)->type == node->in(1)->type, node, "compares different types");
    if (node->is(Op::Store) && node->lastInput()->type != Type::Vec)
      expect(node->lastInput()->type == typeOf(node->access), node, "stores the wrong type");
  }

  void checkStamps(const Node* node) {
    const char* fault = graph_.isLowered ? nullptr : checkProofs(node);
    expect(fault == nullptr, node, fault);
  }

  void checkState(const Node* node) {
    const bool needsState = node->is(Op::Guard) || node->is(Op::Deopt) || node->is(Op::Poll) || node->is(Op::Lock) ||
                            node->isAllocation() || node->is(Op::Box) ||
                            (node->is(Op::Call) && node->callKind != CallKind::Leaf);
    expect(!needsState || node->state != nullptr, node, "has no frame state");
    if (node->state == nullptr) return;
    const List<ObjectState>& objects = node->state->objects;
    node->state->forEachSlot(graph_.newMark(), [&](const Node* value) {
      if (value->is(Op::Virtual)) {
        expect(
            std::any_of(objects.begin(), objects.end(), [=](const ObjectState& each) { return each.object == value; }),
            node, "has an eliminated object with no contents");
      } else {
        expect(isAvailable(value, node->block), node, "has a value in its state that does not dominate it");
      }
    });
  }

  void checkPhi(const Node* phi) {
    const List<Block*>& predecessors = phi->block->predecessors;
    expect(phi->inputCount == predecessors.size(), phi, "has not one input for each predecessor");
    for (size_t i = 0; i < std::min<size_t>(phi->inputCount, predecessors.size()); ++i) {
      expect(isAvailable(phi->in(i), predecessors[i]), phi, "has an input that does not dominate its edge");
      expect(phi->in(i)->type == phi->type, phi, "has an input of the wrong type");
    }
    checkStamps(phi);
  }

  Graph& graph_;
  std::vector<bool> defined_;
  std::string fault_;
};

}  // namespace

std::string verifyGraph(Graph& graph) { return Verifier(graph).run(); }

}  // namespace jit
