// Turns split lifetimes into moves, gives out stack slots, and lists the references at each safepoint.
#include <queue>
#include <tuple>

#include "jit/regalloc/allocation.h"

namespace jit {
namespace {

class Resolver {
 public:
  Resolver(Graph& graph, Allocation& allocation) : graph_(graph), arena_(graph.arena), result_(allocation) {}

  void run() {
    assignSlots();
    parkVectors(graph_, result_);
    findTransitions();
    std::stable_sort(spills_.begin(), spills_.end(), [](const Spill& a, const Spill& b) {
      return std::tuple(a.lifetime->value->id, a.block->order, a.position) <
             std::tuple(b.lifetime->value->id, b.block->order, b.position);
    });
    for (auto first = spills_.begin(); first != spills_.end();) {
      const auto end =
          std::find_if(first, spills_.end(), [&](const Spill& each) { return each.lifetime != first->lifetime; });
      placeStores({first, end});
      first = end;
    }
    for (Block* block : graph_.blocks) addPhiMoves(block);
    for (const Lifetime* lifetime : result_.lifetimes) {
      if (lifetime->type == Type::Ref || lifetime->type == Type::Ptr) addRoots(lifetime);
    }
  }

 private:
  // A value leaves its register for its slot.
  struct Spill {
    Lifetime* lifetime;
    const Block* block;
    uint32_t position;
    List<Move>* moves;
    Location from;
  };

  void addTransition(List<Move>& moves, Lifetime* lifetime, const Interval* from, const Interval* to,
                     const Block* block, uint32_t position) {
    if (to->reg >= 0)
      return moves.push(arena_, {lifetime->locationOf(from), lifetime->locationOf(to), lifetime->type, nullptr});
    if (!lifetime->storedAtDefinition)
      spills_.push_back({lifetime, block, position, &moves, lifetime->locationOf(from)});
  }

  // Stores a value to its slot either once at its definition or at each spill, whichever runs less often. A spill that
  // an earlier one dominates needs no store, unless the value is a reference: the collector may have moved its object
  // while the slot was not a root.
  void placeStores(std::span<const Spill> spills) {
    constexpr size_t kMostCompared = 8;
    constexpr float kRounding = 1.01F;  // so that a tie goes to the single store
    Lifetime* lifetime = spills[0].lifetime;
    const bool staysGood = lifetime->type != Type::Ref && lifetime->type != Type::Ptr;
    needed_.clear();
    float cost = 0;
    for (const Spill& spill : spills) {
      const auto compared =
          needed_.begin() + static_cast<ptrdiff_t>(staysGood ? std::min(needed_.size(), kMostCompared) : 0);
      if (std::any_of(needed_.begin(), compared,
                      [&](const Spill* earlier) { return earlier->block->dominates(spill.block); }))
        continue;
      needed_.push_back(&spill);
      cost += spill.block->frequency;
    }
    lifetime->storedAtDefinition = lifetime->value->block->frequency <= cost * kRounding;
    if (lifetime->storedAtDefinition) return;
    for (const Spill* spill : needed_)
      spill->moves->push(arena_, {spill->from, Location::onStack(lifetime->slot), lifetime->type, nullptr});
  }

  // Lifetimes come in order of their starts. Those that do not overlap share slots.
  void assignSlots() {
    using Busy = std::pair<uint32_t, int32_t>;
    std::priority_queue<Busy, std::vector<Busy>, std::greater<>> busy;
    for (Lifetime* lifetime : result_.lifetimes) {
      if (std::none_of(lifetime->pieces.begin(), lifetime->pieces.end(), [](auto* piece) { return piece->reg < 0; }))
        continue;
      lifetime->storedAtDefinition = lifetime->pieces[0]->reg < 0;
      if (isVector(lifetime->type)) continue;
      if (!busy.empty() && busy.top().first <= lifetime->ranges[0].from) {
        lifetime->slot = busy.top().second;
        busy.pop();
      } else {
        lifetime->slot = std::exchange(result_.frameBytes, result_.frameBytes + kStackSlotBytes);
      }
      busy.emplace(lifetime->ranges.back().to, lifetime->slot);
    }
  }

  // Adds a move or a spill wherever a value changes its location, within a block or along an edge.
  void findTransitions() {
    for (Lifetime* lifetime : result_.lifetimes) {
      for (size_t i = 1; i < lifetime->pieces.size(); ++i) {
        const Interval* before = lifetime->pieces[i - 1];
        const Interval* piece = lifetime->pieces[i];
        const Block* block = result_.blockAt(piece->from);
        if (before->reg == piece->reg || result_.blocks[block->order].from == piece->from) continue;
        Allocation::Step& step = result_.steps[piece->from / kPositionsPerNode];
        addTransition(piece->from % kPositionsPerNode == 0 ? step.moves : step.spills, lifetime, before, piece, block,
                      piece->from);
      }
    }
    for (const Block* block : graph_.blocks) {
      Allocation::BlockInfo& info = result_.blocks[block->order];
      for (const Block* predecessor : block->predecessors) {
        Allocation::BlockInfo& source = result_.blocks[predecessor->order];
        const bool forks = predecessor->successors.size() > 1;
        const bool isThrown = predecessor->last->is(Op::Catch) && predecessor->successors[1] == block;
        // An exception leaves from the call itself, before any move that follows the call.
        const uint32_t leftAt = isThrown ? predecessor->last->position - 1 : source.to - 1;
        for (const uint32_t id : info.liveIn) {
          Lifetime* lifetime = result_.lifetimes[id];
          if (lifetime->pieces.size() == 1) continue;
          const Interval* from = lifetime->pieceAt(leftAt);
          if (from->from <= info.from && info.from < from->to) continue;
          const Interval* to = lifetime->pieceAt(info.from);
          if (from->reg != to->reg)
            addTransition(forks ? info.entryMoves : source.exitMoves, lifetime, from, to, forks ? block : predecessor,
                          forks ? info.from : source.to);
        }
      }
    }
  }

  void addPhiMoves(const Block* block) {
    for (const Node* phi : block->phis) {
      const Location to = result_.locationAt(phi, phi->position);
      for (size_t i = 0; i < phi->inputCount; ++i) {
        Allocation::BlockInfo& source = result_.blocks[block->predecessors[i]->order];
        const Location from = result_.locationAt(phi->in(i), source.to - 1);
        if (from != to) source.exitMoves.push(arena_, {from, to, phi->type, phi->in(i)});
      }
    }
  }

  void addRoots(const Lifetime* lifetime) {
    const std::vector<Node*>& safepoints = result_.safepoints;
    const bool compressed = lifetime->type == Type::Ref;
    auto next = safepoints.begin();
    for (const Range& range : lifetime->ranges) {
      next = std::lower_bound(next, safepoints.end(), range.from,
                              [](const Node* node, uint32_t from) { return node->position < from; });
      for (; next != safepoints.end() && (*next)->position + kAfter < range.to; ++next) {
        List<Root>& roots = result_.steps[(*next)->position / kPositionsPerNode].roots;
        const Interval* piece = lifetime->pieceAt((*next)->position + kAfter);
        roots.push(arena_, {lifetime->locationOf(piece), compressed});
        if (piece->reg >= 0 && lifetime->storedAtDefinition)
          roots.push(arena_, {Location::onStack(lifetime->slot), compressed});
      }
    }
  }

  Graph& graph_;
  Arena& arena_;
  Allocation& result_;
  std::vector<Spill> spills_;
  std::vector<const Spill*> needed_;  // for placeStores; a member so that its memory is reused
};

}  // namespace

void resolveMoves(Graph& graph, Allocation& allocation) { Resolver(graph, allocation).run(); }

}  // namespace jit
