// Sorts the nodes of a loop into accesses, bounds and exits, and finds the order in which vectors make the accesses.
#include "jit/passes/vector_plan.h"

#include "jit/ir/fault_states.h"

namespace jit {
namespace {

constexpr size_t kMostBlocks = 24;
constexpr size_t kMostAccesses = 48;
constexpr size_t kMostStreams = 9;  // each takes a register
constexpr int kMostMembers = 8;
constexpr int64_t kMostOffset = int64_t{1} << 24;

class Planner {
 public:
  Planner(Graph& graph, VectorPlan& plan) : graph_(graph), plan_(plan), loop_(plan.loop) {}

  bool run() {
    for (const Block* block : loop_.blocks) {
      for (Node* node : block->nodes()) {
        if (!visit(node)) return false;
      }
    }
    if (plan_.accesses.size() > kMostAccesses || plan_.streams.size() > kMostStreams || !findReductions(plan_))
      return false;
    for (const Linear& value : mustFit_) requireInt(value);
    rollUp(plan_);
    for (LoopAccess& access : plan_.accesses) {
      // Nothing says where native memory ends, so it is touched only where the program would.
      if (plan_.isSpeculative(access) && access.node->place().isRaw()) return false;
      if (!findGroup(access)) return false;
    }
    return giveTurns();
  }

 private:
  bool visit(Node* node) {
    switch (node->op) {
      case Op::Load:
      case Op::Store:
        return addAccess(node);
      case Op::Guard:
        return addBounds(node) || addExit(node);
      case Op::Branch:
        if (node->block == plan_.counted.tester()) return true;
        return std::ranges::all_of(node->block->successors, [&](Block* each) { return loop_.contains(each); }) ||
               addExit(node);
      case Op::Goto:
      case Op::Pi:
      case Op::KeepAlive:  // no safepoint lies between here and the original loop, which keeps it
        return true;
      default:
        return node->hasEffect(kPure) && !isVector(node->type);
    }
  }

  bool addExit(Node* test) {
    plan_.exits.push_back(test);
    return true;
  }

  void requireInt(const Linear& value) {
    plan_.bounds.push_back({value, Cond::Ge, graph_.i64(INT32_MIN)});
    plan_.bounds.push_back({value, Cond::Le, graph_.i64(INT32_MAX)});
  }

  // Takes the guards that earlier passes could not move, such as a bounds check that only some iterations make.
  bool addBounds(const Node* guard) {
    const Cond cond = guard->cond();
    Node* limit = guard->in(1)->root();
    if (guard->type != Type::I32 || cond < Cond::Lt || cond > Cond::Below || loop_.defines(limit)) return false;
    const std::optional<Linear> value = linearOf(guard->in(0), loop_, nullptr);
    if (!value) return false;
    cond == Cond::Below ? plan_.bounds.push_back({*value, Cond::Ge, graph_.i64(0)}) : requireInt(*value);
    plan_.bounds.push_back({*value, cond == Cond::Below ? Cond::Lt : cond, limit});
    return true;
  }

  // A vector's fault cannot say which iteration it belongs to, so no handler may depend on that.
  FrameState* faultStateFor(const Node* access) {
    FrameState* state = withoutUnwoundValues(graph_, access->state);
    bool isInvariant = true;
    state->forEachSlot(graph_.newMark(), [&](Node*& slot) {
      slot = slot->root();
      isInvariant &= !loop_.defines(slot);
    });
    return isInvariant ? state : nullptr;
  }

  bool addAccess(Node* node) {
    const MemoryAccess& memory = node->memory();
    if (memory.order != MemoryOrder::Plain || memory.access == Access::Ref || memory.alias == Alias::VmState ||
        loop_.defines(node->base()))
      return false;
    const std::optional<Linear> index = node->index() != nullptr ? linearOf(node->index(), loop_, &mustFit_) : Linear();
    if (!index || (index->step == 0 && node->is(Op::Store))) return false;
    auto distanceFrom = [&](const Stream& stream) {
      const Linear apart = index->plus(stream.index, -1);
      const bool isNear = -kMostOffset < apart.constant && apart.constant < kMostOffset;
      const Place& leader = stream.leader->place();
      return stream.leader->base()->root() == node->base()->root() && leader.scale == memory.scale &&
                     leader.isRaw() == memory.isRaw() && index->isParallelTo(stream.index) && isNear
                 ? std::optional(apart.constant * (1 << memory.scale) + memory.offset - leader.offset)
                 : std::nullopt;
    };
    auto stream =
        std::ranges::find_if(plan_.streams, [&](const Stream& each) { return distanceFrom(each).has_value(); });
    if (stream == plan_.streams.end()) stream = plan_.streams.insert(stream, {node, *index});
    LoopAccess& access = plan_.accesses.emplace_back(
        LoopAccess{node, static_cast<size_t>(stream - plan_.streams.begin()), *distanceFrom(*stream)});
    if (node->mayFault()) access.faultState = faultStateFor(node);
    return !node->mayFault() || access.faultState != nullptr;
  }

  bool findGroup(LoopAccess& access) {
    const int64_t stride = plan_.strideOf(access);
    if (stride == 0) return !plan_.isSpeculative(access) || access.node->place().isElement();
    if (std::abs(stride) == access.size()) return true;
    if (stride < 0 || stride % access.size() != 0 || stride / access.size() > kMostMembers) return false;
    int64_t lowest = access.offset;
    for (const LoopAccess& other : plan_.accesses) {
      if (other.stream == access.stream && other.isStore() == access.isStore()) lowest = std::min(lowest, other.offset);
    }
    access.members = static_cast<int>(stride / access.size());
    access.member = static_cast<int>((access.offset - lowest) % stride / access.size());
    return (access.offset - lowest) % access.size() == 0 && !(access.isStore() && plan_.isConditional(access.node));
  }

  // A group is stored all at once, when its last member is. No store is made until it is known that no lane leaves the
  // loop.
  bool giveTurns() {
    std::vector<LoopAccess>& accesses = plan_.accesses;
    for (size_t i = 0; i < accesses.size(); ++i) {
      LoopAccess& access = accesses[i];
      access.turn = i;
      if (access.members == 1 && !access.isStore()) continue;
      int64_t present = 0;
      int count = 0;
      for (size_t j = 0; j < accesses.size() && access.members > 1; ++j) {
        if (!accesses[j].isInGroupOf(access)) continue;
        present |= int64_t{1} << accesses[j].member;
        ++count;
        if (access.isStore()) access.turn = j;
      }
      const bool isWhole = access.members == 1 || present == lowBits(access.members);
      // A gap must not be written, and in native memory it need not be there to read.
      if (!isWhole && (access.isStore() || access.node->place().isRaw())) return false;
      if (access.isStore() && access.members > 1 && count != access.members) return false;
      plan_.readsAhead |= !isWhole;
      if (access.isStore() && !plan_.exits.empty()) access.turn += accesses.size();
    }
    auto main = std::ranges::find_if(accesses, &LoopAccess::isStore);
    if (main == accesses.end())
      main = std::ranges::find_if(accesses, [&](const LoopAccess& each) { return plan_.strideOf(each) != 0; });
    plan_.isRising = main == accesses.end() || plan_.strideOf(*main) > 0;
    return true;
  }

  Graph& graph_;
  VectorPlan& plan_;
  const Loop& loop_;
  std::vector<Linear> mustFit_;
};

}  // namespace

std::optional<LaneOp> laneOpOf(const Node* node) {
  static constexpr std::pair<Op, LaneOp> kSame[] = {{Op::Add, LaneOp::Add},
                                                    {Op::Sub, LaneOp::Sub},
                                                    {Op::Mul, LaneOp::Mul},
                                                    {Op::Div, LaneOp::Div},
                                                    {Op::And, LaneOp::And},
                                                    {Op::Or, LaneOp::Or},
                                                    {Op::Xor, LaneOp::Xor},
                                                    {Op::Min, LaneOp::Min},
                                                    {Op::Max, LaneOp::Max},
                                                    {Op::Shl, LaneOp::Shl},
                                                    {Op::Sar, LaneOp::Sar},
                                                    {Op::Shr, LaneOp::Shr},
                                                    {Op::Rol, LaneOp::Rol},
                                                    {Op::Neg, LaneOp::Neg},
                                                    {Op::Abs, LaneOp::Abs},
                                                    {Op::Sqrt, LaneOp::Sqrt},
                                                    {Op::Fma, LaneOp::Fma},
                                                    {Op::LeadingZeros, LaneOp::LeadingZeros},
                                                    {Op::TrailingZeros, LaneOp::TrailingZeros},
                                                    {Op::BitCount, LaneOp::BitCount},
                                                    {Op::ByteSwap, LaneOp::ByteSwap}};
  if (node->is(Op::Round))
    return static_cast<LaneOp>(static_cast<int>(LaneOp::RoundToEven) + static_cast<int>(node->rounding().mode));
  const auto* found = std::ranges::find(kSame, node->op, &std::pair<Op, LaneOp>::first);
  return found != std::end(kSame) ? std::optional(found->second) : std::nullopt;
}

std::optional<VectorPlan> planVectorLoop(Graph& graph, const Loop& loop) {
  if (!loop.isInnermost || loop.blocks.size() > kMostBlocks || loop.header->predecessors.size() != 2)
    return std::nullopt;
  const std::optional<CountedLoop> counted = CountedLoop::ofIntOrLong(loop);
  if (!counted || counted->cond == Cond::Ne) return std::nullopt;
  VectorPlan plan{loop, *counted};
  return Planner(graph, plan).run() ? std::optional(std::move(plan)) : std::nullopt;
}

}  // namespace jit
