// The checker of register allocation: an abstract interpretation that runs the allocator's moves on the names of
// values. On every path, each operand and each value of a frame state must be where the allocation says it is. A
// safepoint erases every reference that its roots do not list, as a collection would, and a slow path erases every
// vector that is not parked.
#include <fmt/core.h>

#include <map>
#include <optional>

#include "jit/regalloc/allocation.h"

namespace jit {
namespace {

using Contents = std::map<std::pair<Location::Kind, int32_t>, const Node*>;

class Checker {
 public:
  Checker(Graph& graph, const Allocation& allocation)
      : graph_(graph), allocation_(allocation), atEntry_(graph.blocks.size()) {}

  Problem run() {
    atEntry_[0].emplace();
    for (const Node* node : graph_.entry()->nodes()) {
      if (node->is(Op::Param)) (*atEntry_[0])[key(allocation_.locationAt(node, 0))] = node;
    }
    // Contents only shrink from one round to the next, so a fault that is seen is real.
    while (std::exchange(changed_, false) && fault_.empty()) {
      for (const Block* block : graph_.blocks) runBlock(block);
    }
    return fault_;
  }

 private:
  static Contents::key_type key(Location location) { return {location.kind, location.index}; }

  void expectAt(const Node* user, const Node* value, uint32_t position) {
    if (!hasInterval(value) || holds(allocation_.locationAt(value, position), value) || !fault_.empty()) return;
    fault_ = fmt::format("%{} is not in its place at position {} of b{}", value->id, position, user->block->id);
  }

  bool holds(Location location, const Node* value) {
    const auto found = now_.find(key(location));
    return found != now_.end() && found->second == value;
  }

  void apply(const List<Move>& moves) {
    std::vector<const Node*> values;
    for (const Move& move : moves)
      values.push_back(now_.contains(key(move.from)) ? now_[key(move.from)] : move.constant);
    for (size_t i = 0; i < moves.size(); ++i) now_[key(moves[i].to)] = values[i];
  }

  void forget(const Node* value) {
    std::erase_if(now_, [=](const auto& entry) { return entry.second == value; });
  }

  void storeIfSpilled(const Node* value) {
    const Lifetime* lifetime = allocation_.lifetimes[value->id];
    if (lifetime->storedAtDefinition) now_[key(Location::onStack(lifetime->slot))] = value;
  }

  void flowTo(const Block* block) {
    std::optional<Contents>& known = atEntry_[block->order];
    if (!known) known = now_, changed_ = true;
    changed_ |= std::erase_if(*known, [&](const auto& entry) {
                  return !holds({entry.first.first, entry.first.second}, entry.second);
                }) != 0;
  }

  void collect(const Node* node) {
    const List<Root>& roots = allocation_.stepOf(node).roots;
    for (const Root& root : roots) {
      const Node* value = now_.contains(key(root.location)) ? now_[key(root.location)] : nullptr;
      if (value == nullptr || value->type != (root.compressed ? Type::Ref : Type::Ptr)) {
        fault_ =
            fmt::format("the map at position {} of b{} lists what is no reference", node->position, node->block->id);
      }
    }
    std::erase_if(now_, [&](const auto& entry) {
      const bool isReference =
          entry.second != nullptr && (entry.second->type == Type::Ref || entry.second->type == Type::Ptr);
      return isReference && std::none_of(roots.begin(), roots.end(),
                                         [&](const Root& root) { return key(root.location) == entry.first; });
    });
  }

  // The runtime destroys the vectors in registers. It reads a frame state's vectors from their slots.
  void takeSlowPath(const Node* node) {
    const List<Move>& parked = allocation_.stepOf(node).parked;
    const Contents before = now_;
    apply(parked);
    if (node->state != nullptr) {
      node->state->forEachSlot(graph_.newMark(), [&](const Node* value) {
        if (isVector(value->type) && !holds(Location::onStack(allocation_.lifetimes[value->id]->slot), value))
          fault_ = fmt::format("%{} is not in its slot at position {}", value->id, node->position);
      });
    }
    now_ = before;
    for (const Move& move : parked) {
      if (!holds(move.to, now_[key(move.from)])) now_.erase(key(move.to));
    }
    if (!returnsFromSlowPath(node)) return;
    std::erase_if(now_, [&](const auto& entry) {
      return entry.first.first == Location::Kind::Register && entry.second != nullptr && isVector(entry.second->type) &&
             std::none_of(parked.begin(), parked.end(),
                          [&](const Move& move) { return key(move.from) == entry.first; });
    });
  }

  void runNode(const Node* node) {
    const Allocation::Step& step = allocation_.stepOf(node);
    apply(step.moves);
    apply(step.spills);
    if (node->isFolded) return;
    for (unsigned i = 0; i < allocation_.model.temporariesOf(node); ++i)
      now_.erase(key(Location::inRegister(step.temporaries[i]->pieces[0]->reg)));
    forEachOperand(node, [&](const Node* value, size_t input) {
      expectAt(node, value, node->position + kRead);
      if (allocation_.needOf(node, input) >= Need::Register &&
          !allocation_.locationAt(value, node->position + kRead).isRegister()) {
        fault_ = fmt::format("%{} is in no register at position {}", value->id, node->position);
      }
    });
    if (node->is(Op::Call))
      std::erase_if(now_, [](const auto& entry) { return entry.first.first == Location::Kind::Register; });
    if (mayTakeSlowPath(node)) takeSlowPath(node);
    if (node->isSafepoint()) collect(node);
    if (node->state != nullptr)
      node->state->forEachSlot(graph_.newMark(),
                               [&](const Node* value) { expectAt(node, value, node->position + kAfter); });
    if (node->next != nullptr && node->next->is(Op::Catch)) flowTo(node->block->successors[1]);
    if (!hasInterval(node)) return;
    forget(node);
    now_[key(allocation_.locationAt(node, node->position + kWrite))] = node;
    storeIfSpilled(node);
  }

  void leaveByGoto(const Block* block) {
    const Block* successor = block->successors[0];
    apply(allocation_.blocks[block->order].exitMoves);
    const size_t index = successor->predecessors.indexOf(const_cast<Block*>(block));
    for (const Node* phi : successor->phis) {
      if (!holds(allocation_.locationAt(phi, phi->position), phi->in(index)))
        fault_ = fmt::format("%{} gets the wrong value from b{}", phi->id, block->id);
    }
    for (const Node* phi : successor->phis) forget(phi);
    for (const Node* phi : successor->phis) now_[key(allocation_.locationAt(phi, phi->position))] = phi;
  }

  void runBlock(const Block* block) {
    now_ = *atEntry_[block->order];
    apply(allocation_.blocks[block->order].entryMoves);
    for (const Node* phi : block->phis) storeIfSpilled(phi);
    for (const Node* node : block->nodes()) node->is(Op::Param) ? storeIfSpilled(node) : runNode(node);
    if (block->last->is(Op::Goto)) leaveByGoto(block);
    for (const Block* successor : block->successors) {
      if (!block->last->is(Op::Catch) || successor == block->successors[0]) flowTo(successor);
    }
  }

  Graph& graph_;
  const Allocation& allocation_;
  std::vector<std::optional<Contents>> atEntry_;
  Contents now_;
  bool changed_ = true;
  std::string fault_;
};

}  // namespace

Problem checkAllocation(Graph& graph, const Allocation& allocation) { return Checker(graph, allocation).run(); }

}  // namespace jit
