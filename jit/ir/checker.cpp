#include "jit/ir/checker.h"

#include <fmt/core.h>

#include "jit/ir/barriers.h"
#include "jit/ir/proofs.h"
#include "jit/ir/vectors.h"

namespace jit {
namespace {

bool hasType(const Node* node, const Node* input, InputType wanted) {
  const Type type = input->type;
  switch (wanted) {
    case InputType::Any:
      return true;
    case InputType::Same:
      return type == node->type;
    case InputType::LikeFirst:
      return type == (node->testsType() ? Type::I32 : node->in(0)->type);
    case InputType::Stored:
      // The VM keeps its own roots as full pointers.
      return type == typeOf(node->place().access) || (node->place().alias == Alias::VmState && type == Type::Ptr);
    case InputType::Integer:
      return isInteger(type);
    case InputType::Base:
      return isInteger(type) || type == Type::Ref || type == Type::Ptr;
    case InputType::I32:
      return type == Type::I32;
    case InputType::I64:
      return type == Type::I64;
    case InputType::Ref:
      return type == Type::Ref;
    case InputType::Vec:
      return isVector(type) || input->isFolded;  // a back end may fold a mask into its user
  }
  return false;
}

bool mayHaveOrder(Op op, MemoryOrder order) {
  if (op == Op::Load) return order != MemoryOrder::Freeze && order != MemoryOrder::Release;
  return op != Op::Store || order != MemoryOrder::Acquire;
}

// A load yields the type of its access, an int widened to a long, or an address.
bool canYield(const Place& place, Type type) {
  const bool widens = place.access == Access::I32 && type == Type::I64;
  const bool isPointer = type == Type::Ptr && !isFloat(typeOf(place.access));
  return type == typeOf(place.access) || widens || isPointer;
}

bool needsLowering(const Node* node) {
  return node->hasEffect(kHighLevel) || node->testsType() || (node->is(Op::Call) && node->callee().dispatches());
}

class Checker {
 public:
  explicit Checker(Graph& graph) : graph_(graph), defined_(graph.nodeCount()) {}

  Problem run() {
    for (const Block* block : graph_.blocks) checkBlock(block);
    if (!fault_.empty()) return fault_;
    for (const Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) checkPhi(phi);
    }
    return fault_;
  }

 private:
  void expect(bool holds, const Node* node, std::string_view what) {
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
      expect(node->hasEffect(kTerminator) == (node == block->last), node,
             "is a terminator out of place, or should be one");
      for (size_t i = 0; i < node->inputCount; ++i) {
        expect(isAvailable(node->in(i), block), node, "has an input that does not dominate it");
        expect(!node->in(i)->mayChangeOperand(), node, "uses a guard that may come to yield something else");
      }
      if (!checkInputs(node)) return;
      checkPayload(node);
      checkStamps(node);
      checkState(node);
      if (graph_.hasAllBarriers && !graph_.isLowered)
        expect(!lacksBarrier(graph_, node), node, "writes a reference, but no barrier follows it");
      defined_[node->id] = true;
    }
    checkEdges(block);
  }

  // Returns false if the node has so many or so few inputs that nothing more can be asked of it.
  bool checkInputs(const Node* node) {
    const OpInfo& info = infoOf(node->op);
    expect(info.takes(node->inputCount), node, "has the wrong number of inputs");
    if (!info.takes(node->inputCount)) return false;
    for (size_t i = 0; i < node->inputCount; ++i) {
      const InputInfo& input = *info.input(i, node->inputCount);
      if (!hasType(node, node->in(i), input.type))
        expect(false, node, fmt::format("has the wrong type of input '{}'", input.name));
    }
    return true;
  }

  void checkPayload(const Node* node) {
    expect(!graph_.isLowered || !needsLowering(node), node, "should have been lowered");
    if (node->has(PayloadBit::MemoryAccess)) {
      expect(node->place().access != Access::None, node, "does not say what it accesses");
      expect(mayHaveOrder(node->op, node->memory().order), node, "has a memory order that does not suit it");
    }
    if (node->is(Op::Load))
      expect(canYield(node->place(), node->type), node, "has a type that its access cannot yield");
    if (const Problem fault = checkLanes(graph_, node)) expect(false, node, fault.text());
  }

  void checkStamps(const Node* node) {
    if (const Problem fault = graph_.isLowered ? Problem() : checkProofs(node)) expect(false, node, fault.text());
  }

  void checkState(const Node* node) {
    const bool needsState = node->hasEffect(kNeedsState) || node->mayFault() ||
                            (node->is(Op::Call) && node->callee().kind != CallKind::Leaf);
    expect(!needsState || node->state != nullptr, node, "has no frame state");
    if (node->state == nullptr) return;
    expect((node->state->resume == Resume::Never) == node->is(Op::KeepAlive), node, "has the wrong kind of state");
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

Problem checkGraph(Graph& graph) { return Checker(graph).run(); }

}  // namespace jit
