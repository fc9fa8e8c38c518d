// Numbers the nodes, finds what is live where, and builds each value's ranges, uses and hints.
#include "jit/regalloc/allocation.h"

namespace jit {

Interval* Lifetime::searchPieces(uint32_t position) const {
  auto startsLater = [](uint32_t at, const Interval* piece) { return at < piece->from; };
  return *(std::upper_bound(pieces.begin() + 1, pieces.end(), position, startsLater) - 1);
}

namespace {

// A sparse set of value ids. Nothing here costs in proportion to the number of values, which in a large method is
// far more than are ever live together.
class LiveSet {
 public:
  explicit LiveSet(size_t valueCount) : members_(valueCount), places_(valueCount) {}

  void add(uint32_t id) {
    if (has(id)) return;
    places_[id] = size_;
    members_[size_++] = id;
  }
  void addAll(std::span<const uint32_t> ids) {
    for (const uint32_t id : ids) add(id);
  }
  void remove(uint32_t id) {
    if (!has(id)) return;
    const uint32_t last = members_[--size_];
    places_[last] = places_[id];
    members_[places_[id]] = last;
  }
  // Leaves the set empty.
  std::span<uint32_t> moveTo(Arena& arena) {
    const std::span ids(static_cast<uint32_t*>(arena.allocate(size_ * sizeof(uint32_t))), size_);
    std::copy_n(members_.begin(), std::exchange(size_, 0), ids.begin());
    return ids;
  }

 private:
  [[nodiscard]] bool has(uint32_t id) const { return places_[id] < size_ && members_[places_[id]] == id; }

  uint32_t size_ = 0;
  std::vector<uint32_t> members_;  // the first size_ of these
  std::vector<uint32_t> places_;   // of each member in members_; anything for the others
};

class LifetimeBuilder {
 public:
  LifetimeBuilder(Graph& graph, Allocation& allocation) : graph_(graph), arena_(graph.arena), result_(allocation) {}

  void run() {
    ArgumentPlaces places(result_.model.java);
    for (const Type type : graph_.parameters) result_.parameters.push_back(places.next(type));
    number();
    findLiveness();
    for (size_t i = result_.order.size(); i-- > 0;) addRanges(result_.order[i]);
    for (Lifetime* lifetime : result_.lifetimes) {
      if (lifetime == nullptr) continue;
      std::reverse(lifetime->ranges.begin(), lifetime->ranges.end());
      std::reverse(lifetime->uses.begin(), lifetime->uses.end());
    }
  }

 private:
  Allocation::BlockInfo& info(const Block* block) { return result_.blocks[block->order]; }
  Lifetime* lifetimeOf(const Node* value) { return result_.lifetimes[value->id]; }
  Lifetime* newLifetime(Node* value, Type type) { return arena_.make<Lifetime>(value, type, int8_t{-1}, false, -1); }

  // Values are renumbered densely, so that their ids index the lifetimes.
  void define(Node* node) {
    if (!hasInterval(node) || node->isFolded) return;
    node->id = result_.lifetimes.size();
    result_.lifetimes.push_back(newLifetime(node, node->type));
  }

  void number() {
    result_.blocks.resize(graph_.blocks.size());
    result_.lifetimes.reserve(graph_.nodeCount());
    result_.blockOfStep.reserve(graph_.nodeCount() + graph_.blocks.size());
    result_.safepoints.reserve(graph_.nodeCount());
    for (Block* block : result_.order) {
      const uint32_t from = result_.blockOfStep.size() * kPositionsPerNode;
      result_.blockOfStep.push_back(block);
      for (Node* phi : block->phis) {
        phi->position = from;
        define(phi);
      }
      for (Node* node : block->nodes()) {
        define(node);
        if (node->is(Op::Param)) {
          node->position = from;
          continue;
        }
        node->position = result_.blockOfStep.size() * kPositionsPerNode;
        result_.blockOfStep.push_back(block);
        if (node->is(Op::Call)) result_.calls.push_back(node->position + kWrite);
        if (node->isSafepoint()) result_.safepoints.push_back(node);
      }
      info(block) = {from, static_cast<uint32_t>(result_.blockOfStep.size() * kPositionsPerNode)};
    }
    valueCount_ = result_.lifetimes.size();
    result_.steps.resize(result_.blockOfStep.size());
  }

  template <typename Visit>
  void forEachPhiInput(const Block* block, Visit visit) {
    if (block->successors.size() != 1) return;
    const Block* successor = block->successors[0];
    if (successor->phis.empty()) return;
    const size_t index = successor->predecessors.indexOf(const_cast<Block*>(block));
    for (Node* phi : successor->phis) {
      if (hasInterval(phi->in(index))) visit(phi, phi->in(index));
    }
  }

  // In a reducible graph one backward pass is enough, if what is live into a loop is then made live throughout it.
  void findLiveness() {
    LiveSet live(valueCount_);
    for (size_t i = graph_.blocks.size(); i-- > 0;) {
      const Block* block = graph_.blocks[i];
      for (const Block* successor : block->successors) live.addAll(info(successor).liveIn);
      forEachPhiInput(block, [&](Node*, Node* input) { live.add(input->id); });
      const uint32_t visited = graph_.newMark();
      for (Node* node = block->last; node != nullptr; node = node->previous) {
        if (node->isFolded) continue;
        if (hasInterval(node)) live.remove(node->id);
        forEachOperand(node, [&](Node* value, size_t /*input*/) { live.add(value->id); });
        if (node->state == nullptr) continue;
        node->state->forEachSlot(visited, [&](Node* value) {
          if (hasInterval(value)) live.add(value->id);
        });
      }
      for (const Node* phi : block->phis) live.remove(phi->id);
      info(block).liveIn = live.moveTo(arena_);
    }
    for (const Block* block : graph_.blocks) {
      const Loop* loop = block->isLoopHeader() ? block->loop->parent : block->loop;
      if (loop == nullptr) continue;
      live.addAll(info(block).liveIn);
      live.addAll(info(loop->header).liveIn);
      info(block).liveIn = live.moveTo(arena_);
    }
  }

  // Blocks and nodes are visited last to first, so each range starts no later than those added before it.
  void cover(Lifetime* lifetime, uint32_t from, uint32_t to) {
    if (!lifetime->ranges.empty() && lifetime->ranges.back().from <= to) {
      lifetime->ranges.back().from = std::min(lifetime->ranges.back().from, from);
      lifetime->ranges.back().to = std::max(lifetime->ranges.back().to, to);
    } else {
      lifetime->ranges.push(arena_, {from, to});
    }
  }

  void startAt(Lifetime* lifetime, uint32_t position) {
    if (lifetime->ranges.empty()) cover(lifetime, position, position + 1);
    lifetime->ranges.back().from = position;
  }

  void addUse(Lifetime* lifetime, uint32_t position, bool required) {
    List<Use>& uses = lifetime->uses;
    if (!uses.empty() && uses.back().position / kPositionsPerNode == position / kPositionsPerNode) {
      uses.back() = {std::max(uses.back().position, position), uses.back().required || required};
    } else {
      uses.push(arena_, {position, required});
    }
  }

  // The scan looks only forward, so a value that the next iteration wants gets a use at the loop's end.
  void addUsesOfNextIteration(const Block* latch) {
    constexpr size_t kMostOuterBlocks = 64;  // searching every level of a large nest would take quadratic time
    constexpr float kLeastShareOfIterations = 0.2F;
    const Loop* loop = latch->successors[0]->loop;
    if (latch->isCold || (!loop->isInnermost && loop->blocks.size() > kMostOuterBlocks)) return;
    const uint32_t position = latch->last->position + kRead;
    for (const Block* block : loop->blocks) {
      if (block->isCold || block->loop != loop || block->frequency < loop->header->frequency * kLeastShareOfIterations)
        continue;
      for (Node* node : block->nodes()) {
        if (node->isFolded) continue;
        forEachOperand(node, [&](Node* value, size_t input) {
          if (!loop->defines(value) && result_.needOf(node, input) != Need::Anywhere)
            addUse(lifetimeOf(value), position, false);
        });
      }
    }
  }

  void addRanges(const Block* block) {
    const auto [from, to] = std::pair(info(block).from, info(block).to);
    for (const Block* successor : block->successors) {
      for (const uint32_t id : info(successor).liveIn) cover(result_.lifetimes[id], from, to);
    }
    const bool isLatch = block->successors.size() == 1 && block->successors[0]->order <= block->order;
    forEachPhiInput(block, [&](Node* phi, Node* input) {
      Lifetime* lifetime = lifetimeOf(input);
      cover(lifetime, from, to);
      if (lifetime->phi == nullptr || isLatch) lifetime->phi = lifetimeOf(phi);
      if (isLatch && !block->isCold) addUse(lifetime, block->last->position + kRead, false);
    });
    if (isLatch && !block->isCold && !block->isSlowPath && !isSeenHeader_[block->successors[0]->order]) {
      isSeenHeader_[block->successors[0]->order] = true;
      addUsesOfNextIteration(block);
    }
    const uint32_t visited = graph_.newMark();
    for (Node* node = block->last; node != nullptr; node = node->previous) {
      if (!node->isFolded) addNode(node, from, visited);
    }
    for (const Node* phi : block->phis) startAt(lifetimeOf(phi), from);
  }

  void addNode(Node* node, uint32_t blockStart, uint32_t visited) {
    const uint32_t position = node->position;
    if (node->is(Op::Param)) {
      startAt(lifetimeOf(node), position);
      const Location arrival = result_.parameters[node->parameter().index];
      if (arrival.isRegister()) lifetimeOf(node)->fixedHint = static_cast<int8_t>(arrival.index);
      return;
    }
    if (hasInterval(node)) {
      Lifetime* lifetime = lifetimeOf(node);
      startAt(lifetime, position + kWrite);
      addUse(lifetime, position + kWrite, true);
      Node* source = node->inputCount == 0 || node->is(Op::Call) ? nullptr : node->in(node->is(Op::Select) ? 3 : 0);
      if (source != nullptr && hasInterval(source) && !source->isFolded) lifetime->hint = lifetimeOf(source);
    }
    for (unsigned i = result_.model.temporariesOf(node); i-- > 0;) {
      Lifetime* temporary = newLifetime(nullptr, Type::I64);
      cover(temporary, position, position + kAfter);
      addUse(temporary, position + kWrite, true);
      result_.steps[position / kPositionsPerNode].temporaries[i] = temporary;
      result_.lifetimes.push_back(temporary);
    }
    forEachOperand(node, [&](Node* value, size_t input) {
      const Need need = result_.needOf(node, input);
      const uint32_t last = position + (need == Need::Kept ? kWrite : kRead);
      cover(lifetimeOf(value), blockStart, need == Need::Kept ? position + kAfter + 1 : last + 1);
      if (need != Need::Anywhere) addUse(lifetimeOf(value), last, need != Need::Preferred);
    });
    if (node->is(Op::Call)) hintArguments(node);
    if (node->state == nullptr) return;
    node->state->forEachSlot(visited, [&](Node* value) {
      if (hasInterval(value)) cover(lifetimeOf(value), blockStart, position + kAfter + 1);
    });
  }

  void hintArguments(const Node* call) {
    const int32_t stackBytes = forEachArgument(result_.model, call, [&](const Node* value, Location place) {
      if (place.isRegister() && hasInterval(value) && !call->block->isCold)
        lifetimeOf(value)->fixedHint = static_cast<int8_t>(place.index);
    });
    result_.frameBytes = std::max(result_.frameBytes, stackBytes);
  }

  Graph& graph_;
  Arena& arena_;
  Allocation& result_;
  size_t valueCount_ = 0;
  std::vector<bool> isSeenHeader_ = std::vector<bool>(graph_.blocks.size());
};

}  // namespace

void buildLifetimes(Graph& graph, Allocation& allocation) { LifetimeBuilder(graph, allocation).run(); }

}  // namespace jit
