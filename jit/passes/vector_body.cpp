// The accesses and the control flow of a vectorised body. Branches become masks (if-conversion): every block is
// computed for every lane, a phi blends its inputs, and a store is masked by the condition under which its block runs.
#include "jit/passes/vector_body.h"

namespace jit {

void VectorBody::begin(Node* done, int skipped, Node* active, std::span<Node* const> partials) {
  done_ = done;
  skipped_ = skipped;
  active_ = active;
  partials_.assign(partials.begin(), partials.end());
  turn_ = 0;
  values_.clear();
  loads_.clear();
  parts_.clear();
  blockMasks_.clear();
  for (size_t i = 0; i < partials.size(); ++i) {
    const Node* phi = plan_.reductions[i].phi;
    values_[{phi, laneOf(phi->type)}] = partials[i];
  }
}

VectorBody::Mask VectorBody::findExits() {
  if (plan_.exits.empty()) return {};
  makeAccesses(plan_.accesses.size());
  Mask leaving;
  for (const Node* test : plan_.exits) {
    const bool leavesIfTrue = test->is(Op::Branch) && !plan_.loop.contains(test->block->successors[0]);
    const Mask here = within(maskOfBlock(test->block), maskOf(test, leavesIfTrue));
    leaving = leaving.vector != nullptr ? combine(LaneOp::Or, leaving, here) : here;
  }
  return within({activeLanes(leaving.lane, plan_.isRising), leaving.lane}, leaving);
}

std::vector<Node*> VectorBody::finish() {
  makeAccesses(2 * plan_.accesses.size());
  std::vector<Node*> results;
  for (size_t i = 0; i < partials_.size(); ++i) {
    const LoopReduction& reduction = plan_.reductions[i];
    const Access lane = laneOf(reduction.phi->type);
    Node* next = plan_.copies == 1 ? vectorOf(reduction.phi->in(1), lane) : partials_[i];
    for (Node* term : reduction.terms) next = code_.lanewise(*reduction.op, lane, {next, vectorOf(term, lane)});
    results.push_back(active_ != nullptr ? code_.blend(lane, activeLanes(lane, plan_.isRising), next, partials_[i])
                                         : next);
  }
  return results;
}

void VectorBody::makeAccesses(size_t endTurn) {
  for (; turn_ < endTurn; ++turn_) {
    const auto access = std::ranges::find(plan_.accesses, turn_, &LoopAccess::turn);
    if (access == plan_.accesses.end()) continue;
    if (access->isStore()) {
      store(*access);
      parts_.clear();
    } else if (plan_.strideOf(*access) != 0) {
      loads_[access->node] = load(*access);
    }
  }
}

Node* VectorBody::maskAs(const Mask& mask, Access lane) {
  return mask.vector != nullptr ? code_.convert(integerLaneLike(mask.lane), integerLaneLike(lane), mask.vector)
                                : nullptr;
}

VectorBody::Mask VectorBody::combine(LaneOp op, const Mask& a, const Mask& b) {
  return {code_.lanewise(op, integerLaneLike(a.lane), {a.vector, maskAs(b, a.lane)}), a.lane};
}

VectorBody::Mask VectorBody::maskOf(const Node* test, bool holds) {
  Cond cond = holds ? test->cond() : negate(test->cond());
  Node* a = test->in(0);
  Node* b = test->in(1);
  const Access lane = exactLane({a, b});
  if (isUnsigned(lane) && cond >= Cond::Lt && cond <= Cond::Le)
    cond = static_cast<Cond>(static_cast<int>(cond) - static_cast<int>(Cond::Lt) + static_cast<int>(Cond::Below));
  return {code_.compare(cond, lane, vectorOf(a, lane), vectorOf(b, lane)), plainLane(lane)};
}

// No lane leaves the loop, so a branch that could is no condition.
VectorBody::Mask VectorBody::maskOfEdge(const Block* from, const Block* to) {
  const bool forks = from->successors.size() == 2 && plan_.loop.contains(from->successors[0]) &&
                     plan_.loop.contains(from->successors[1]);
  return forks ? within(maskOfBlock(from), maskOf(from->last, from->successors[0] == to)) : maskOfBlock(from);
}

VectorBody::Mask VectorBody::maskOfBlock(const Block* block) {
  if (runsEveryIteration(plan_.loop, block)) return {};
  if (const auto known = blockMasks_.find(block); known != blockMasks_.end()) return known->second;
  Mask mask = maskOfEdge(block->predecessors[0], block);
  for (size_t i = 1; i < block->predecessors.size(); ++i)
    mask = combine(LaneOp::Or, mask, maskOfEdge(block->predecessors[i], block));
  return blockMasks_[block] = mask;
}

// Null if all lanes are active. If the lanes fall, the earliest iterations are in the last of them.
Node* VectorBody::activeLanes(Access lane, bool isRising) {
  if (active_ == nullptr) return nullptr;
  Node* bits = code_.firstBits(isRising ? active_ : code_.scalar(Op::Sub, graph_.i64(lanes_), active_));
  return code_.bitsToMask(typeFor(lane), lane, isRising ? bits : code_.scalar(Op::Xor, bits, -1));
}

VectorBuilder::Address VectorBody::addressOf(const LoopAccess& access, Access lane, int part) {
  constexpr int64_t kLargestScale = 8;
  const int64_t stride = plan_.strideOf(access);
  const bool isScale = std::has_single_bit<uint64_t>(std::abs(stride)) && std::abs(stride) <= kLargestScale;
  Node* index = !isScale ? code_.scalar(Op::Mul, done_, stride)
                         : (stride > 0 ? done_ : code_.scalar(Op::Neg, Type::I64, {done_}));
  const int64_t offset = access.groupOffset() + stride * (skipped_ + (stride < 0 ? lanes_ - 1 : 0)) +
                         int64_t{part} * lanes_ * sizeOf(lane);
  const auto scale = static_cast<uint8_t>(isScale ? std::countr_zero<uint64_t>(std::abs(stride)) : 0);
  return {entry_.pointers[access.stream],
          index,
          {static_cast<int32_t>(offset), access.node->place().alias, lane, scale},
          access.faultState};
}

// Also turns the order of lanes into that of memory.
Node* VectorBody::inLaneOrder(const LoopAccess& access, Access lane, Node* vector) {
  if (vector == nullptr || (plan_.strideOf(access) > 0) == plan_.isRising) return vector;
  return code_.lanewise(LaneOp::Permute, lane,
                        {vector, setup_.constant(vector->type, lane, [this](int i) { return lanes_ - 1 - i; })});
}

// Lane i of the result is the lane numbered `sourceOf(i)` in all the sources together.
template <typename SourceOf>
Node* VectorBody::shuffle(Access lane, std::span<Node* const> sources, SourceOf sourceOf) {
  const Type type = typeFor(lane);
  Node* indexes = setup_.constant(type, lane, [&](int i) { return sourceOf(i) % lanes_; });
  Node* result = nullptr;
  for (int source = 0; source < std::ssize(sources); ++source) {
    uint64_t chosen = 0;
    for (int i = 0; i < lanes_; ++i) chosen |= uint64_t{sourceOf(i) / lanes_ == source} << i;
    if (chosen == 0) continue;
    Node* moved = code_.lanewise(LaneOp::Permute, lane, {sources[source], indexes});
    result =
        result == nullptr
            ? moved
            : code_.blend(lane, setup_.bitsToMask(type, lane, graph_.i64(static_cast<int64_t>(chosen))), moved, result);
  }
  return result;
}

Node* VectorBody::loadPart(const LoopAccess& access, Access lane, int part) {
  Node*& vector = parts_[{access.stream, access.groupOffset(), lane, part}];
  if (vector == nullptr)
    vector = code_.load(typeFor(lane), addressOf(access, lane, part), activeLanes(lane, plan_.strideOf(access) > 0));
  return vector;
}

// A packed group stays in its wide lanes.
Node* VectorBody::load(const LoopAccess& access) {
  const Access lane =
      access.isPacked() ? integerLaneOfSize(access.members * access.size()) : plainLane(access.element());
  if (access.members == 1 || access.isPacked()) return inLaneOrder(access, lane, loadPart(access, lane, 0));
  std::vector<Node*> parts(access.members);
  for (int part = 0; part < access.members; ++part) parts[part] = loadPart(access, lane, part);
  return shuffle(lane, parts, [&](int i) { return iterationOf(i) * access.members + access.member; });
}

void VectorBody::store(const LoopAccess& access) {
  const Access lane =
      access.isPacked() ? integerLaneOfSize(access.members * access.size()) : plainLane(access.element());
  std::vector<Node*> members(access.members);
  for (const LoopAccess& each : plan_.accesses) {
    if (each.turn == access.turn) members[each.member] = vectorOf(each.node->lastInput(), lane);
  }
  if (access.members > 1 && !access.isPacked()) {
    for (int part = 0; part < access.members; ++part) {
      code_.store(addressOf(access, lane, part), shuffle(lane, members, [&](int i) {
                    const int element = part * lanes_ + i;
                    return element % access.members * lanes_ + iterationOf(element / access.members);
                  }));
    }
    return;
  }
  const int bits = bitsOf(access.element());
  Node* value = members.back();
  for (int member = access.members - 1; member-- > 0;) {
    Node* low = code_.lanewise(LaneOp::And, lane, {members[member], setup_.splat(value->type, lane, lowBits(bits))});
    value = code_.lanewise(LaneOp::Or, lane, {code_.lanewise(LaneOp::Shl, lane, {value, graph_.i32(bits)}), low});
  }
  const Mask chosen{inLaneOrder(access, lane, maskAs(maskOfBlock(access.node->block), lane)), lane};
  const Mask active{activeLanes(lane, plan_.strideOf(access) > 0), lane};
  code_.store(addressOf(access, lane, 0), inLaneOrder(access, lane, value),
              chosen.vector != nullptr ? within(active, chosen).vector : active.vector);
}

}  // namespace jit
