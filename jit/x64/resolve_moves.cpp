// Turns split lifetimes into moves, gives out stack slots, and lists the references at each safepoint.
#include <queue>

#include "jit/x64/allocation.h"

namespace jit {
namespace {

class Resolver {
 public:
  Resolver(Graph& graph, Allocation& allocation) : graph_(graph), arena_(graph.arena), result_(allocation) {}

  void run() {
    assignSlots();
    spillCost_.resize(result_.lifetimes.size());
    forEachTransition([&](List<Move>&, Lifetime* lifetime, const Interval*, const Interval* to, const Block* where) {
      if (to->reg < 0) spillCost_[lifetime->value->id] += where->frequency;
    });
    for (Lifetime* lifetime : result_.lifetimes) {
      if (lifetime->slot < 0) continue;
      lifetime->storedAtDefinition =
          lifetime->pieces[0]->reg < 0 || lifetime->value->block->frequency <= spillCost_[lifetime->value->id] * 1.01F;
    }
    forEachTransition(
        [&](List<Move>& moves, Lifetime* lifetime, const Interval* from, const Interval* to, const Block*) {
          if (to->reg < 0 && lifetime->storedAtDefinition) return;
          moves.push(arena_, {lifetime->locationOf(from), lifetime->locationOf(to), lifetime->type, nullptr});
        });
    for (Block* block : graph_.blocks) addPhiMoves(block);
    for (const Lifetime* lifetime : result_.lifetimes) {
      if (lifetime->type == Type::Ref || lifetime->type == Type::Ptr) addRoots(lifetime);
    }
  }

 private:
  // Lifetimes come in order of their starts. Those that do not overlap share slots.
  void assignSlots() {
    using Busy = std::pair<uint32_t, int32_t>;
    std::priority_queue<Busy, std::vector<Busy>, std::greater<>> busy;
    for (Lifetime* lifetime : result_.lifetimes) {
      if (std::none_of(lifetime->pieces.begin(), lifetime->pieces.end(), [](auto* piece) { return piece->reg < 0; }))
        continue;
      if (lifetime->type == Type::Vec) {
        lifetime->slot = std::exchange(result_.frameBytes, result_.frameBytes + 32);
        continue;
      }
      if (!busy.empty() && busy.top().first <= lifetime->ranges[0].from) {
        lifetime->slot = busy.top().second;
        busy.pop();
      } else {
        lifetime->slot = std::exchange(result_.frameBytes, result_.frameBytes + 8);
      }
      busy.emplace(lifetime->ranges.back().to, lifetime->slot);
    }
  }

  // Visits each change of place, within blocks and along edges, with the list of moves that it belongs to.
  template <typename Visit>
  void forEachTransition(Visit visit) {
    for (Lifetime* lifetime : result_.lifetimes) {
      for (size_t i = 1; i < lifetime->pieces.size(); ++i) {
        const Interval* before = lifetime->pieces[i - 1];
        const Interval* piece = lifetime->pieces[i];
        const Block* block = result_.blockAt(piece->from);
        if (before->reg == piece->reg || result_.blocks[block->order].from == piece->from) continue;
        Allocation::Step& step = result_.steps[piece->from / kPositionsPerNode];
        visit(piece->from % kPositionsPerNode == 0 ? step.moves : step.spills, lifetime, before, piece, block);
      }
    }
    for (const Block* block : graph_.blocks) {
      Allocation::BlockInfo& info = result_.blocks[block->order];
      for (const Block* predecessor : block->predecessors) {
        Allocation::BlockInfo& source = result_.blocks[predecessor->order];
        const bool forks = predecessor->successors.size() > 1;
        const bool isThrown = predecessor->last->is(Op::Catch) && predecessor->successors[1] == block;
        const uint32_t leftAt = isThrown ? predecessor->last->position - 1 : source.to - 1;
        info.liveIn.forEach([&](size_t id) {
          Lifetime* lifetime = result_.lifetimes[id];
          if (lifetime->pieces.size() == 1) return;
          const Interval* from = lifetime->pieceAt(leftAt);
          const Interval* to = lifetime->pieceAt(info.from);
          if (from->reg != to->reg)
            visit(forks ? info.entryMoves : source.exitMoves, lifetime, from, to, forks ? block : predecessor);
        });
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
  std::vector<float> spillCost_;
};

}  // namespace

void resolveMoves(Graph& graph, Allocation& allocation) { Resolver(graph, allocation).run(); }

}  // namespace jit
