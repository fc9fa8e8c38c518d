// The arithmetic of a vectorised body. Java computes in ints, but narrower lanes fit more iterations into a vector. So
// each value is computed in the lane that its user asks for. That is enough for the operations whose low bits depend
// only on low bits, such as sums. The others use the narrowest lane that the ranges of their operands fit.
#include "jit/ir/facts.h"
#include "jit/passes/vector_body.h"

namespace jit {

static Access widerOf(Access exact, Access lane) { return sizeOf(lane) > sizeOf(exact) ? lane : exact; }

Access VectorBody::laneOf(Type type) {
  if (isFloat(type)) return type == Type::F32 ? Access::F32 : Access::F64;
  return type == Type::I64 ? Access::I64 : Access::I32;
}

Access VectorBody::exactLane(std::initializer_list<Node*> values) {
  constexpr int kDepth = 6;
  if (values.begin()[0]->type != Type::I32) return laneOf(values.begin()[0]->type);
  IntRange all{0, 0};
  for (Node* value : values) {
    const IntRange range = Facts(graph_.arena).rangeOf(value, plan_.loop.preheader(), kDepth);
    all = {std::min(all.low, range.low), std::max(all.high, range.high)};
  }
  for (const Access lane : {Access::I8, Access::U8, Access::I16, Access::U16}) {
    const int64_t least = isUnsigned(lane) ? 0 : -(int64_t{1} << (bitsOf(lane) - 1));
    if (all.low >= least && all.high <= least + lowBits(bitsOf(lane))) return lane;
  }
  return Access::I32;
}

Node* VectorBody::giveUp(Access lane) {
  code_.isSupported = false;
  return code_.splat(typeFor(lane), lane, 0);
}

Node* VectorBody::vectorOf(Node* value, Access lane) {
  value = value->root();
  lane = plainLane(lane);
  if (!isInteger(value->type) && !isFloat(value->type)) return giveUp(lane);
  if ((isFloat(value->type) || isFloat(lane)) && lane != laneOf(value->type)) return giveUp(lane);
  if (!plan_.loop.defines(value)) return invariant(value, lane);
  if (const auto known = values_.find({value, lane}); known != values_.end()) return known->second;
  Node* vector = compute(value, lane);
  return values_[{value, lane}] = vector;
}

// A load from a fixed place is made once. The tests before the loop have shown that no store changes it.
Node* VectorBody::invariant(Node* value, Access lane) {
  Node*& vector = invariants_[{value, lane}];
  if (vector != nullptr) return vector;
  if (plan_.loop.defines(value)) {
    const LoopAccess& access = *std::ranges::find(plan_.accesses, value, &LoopAccess::node);
    Node* load = graph_.makeAccess(Op::Load, value->type, entry_.pointers[access.stream], nullptr);
    load->place() = {static_cast<int32_t>(access.offset), Alias::Any, access.element()};
    load->memory().fault = value->memory().fault;
    load->state = access.faultState;
    value = setup_.add(load);
  }
  return vector = setup_.broadcast(typeFor(lane), lane, value);
}

Node* VectorBody::progression(const Linear& value, Access lane) {
  Node* start = code_.scalar(Op::Add, value.first(setup_), code_.scalar(Op::Mul, done_, value.step));
  Node* steps = setup_.constant(typeFor(lane), lane, [&](int i) { return (skipped_ + iterationOf(i)) * value.step; });
  return code_.lanewise(LaneOp::Add, lane, {code_.broadcast(typeFor(lane), lane, start), steps});
}

// `as` says whether the element has a sign.
Node* VectorBody::loaded(const LoopAccess& access, Access as, Access lane) {
  Node* vector = loads_.at(access.node);
  if (access.members == 1 || !access.isPacked()) return code_.convert(as, lane, vector);
  const Access wide = integerLaneOfSize(access.members * access.size());
  auto shift = [&](LaneOp op, Node* a, int distance) { return code_.lanewise(op, wide, {a, graph_.i32(distance)}); };
  if (sizeOf(lane) <= access.size())
    return code_.convert(wide, lane, shift(LaneOp::Shr, vector, access.member * bitsOf(as)));
  Node* atTop = shift(LaneOp::Shl, vector, (access.members - 1 - access.member) * bitsOf(as));
  return code_.convert(wide, lane, shift(isUnsigned(as) ? LaneOp::Shr : LaneOp::Sar, atTop, bitsOf(wide) - bitsOf(as)));
}

Node* VectorBody::extended(Node* value, Access from, Access lane) {
  value = value->root();
  if (sizeOf(lane) <= sizeOf(from)) return vectorOf(value, lane);
  const auto access = std::ranges::find(plan_.accesses, value, &LoopAccess::node);
  if (loads_.contains(value) && access->size() == sizeOf(from)) return loaded(*access, from, lane);
  return code_.convert(from, lane, vectorOf(value, from));
}

Node* VectorBody::converted(Node* value, Access lane) {
  Node* operand = value->in(0)->root();
  if (isInteger(value->type) && isInteger(operand->type)) return vectorOf(operand, lane);
  // Rounding the root of a float twice gives the same as rounding it once.
  if (value->type == Type::F32 && operand->is(Op::Sqrt) && operand->in(0)->is(Op::Convert) &&
      operand->in(0)->in(0)->type == Type::F32)
    return code_.lanewise(LaneOp::Sqrt, lane, {vectorOf(operand->in(0)->in(0), lane)});
  const Access from = laneOf(operand->type);
  const Access own = laneOf(value->type);
  return code_.convert(own, lane, code_.convert(from, own, vectorOf(operand, from)));
}

Node* VectorBody::shifted(Node* value, LaneOp op, Access lane) {
  const Access own = laneOf(value->type);
  Node* distance = value->in(1)->root();
  if (!distance->isConst()) {
    const int last = bitsOf(own) - 1;
    distance = plan_.loop.defines(distance)
                   ? code_.lanewise(LaneOp::And, own, {vectorOf(distance, own), setup_.splat(typeFor(own), own, last)})
                   : setup_.scalar(Op::And, distance, last);
    return code_.convert(own, lane, code_.lanewise(op, own, {vectorOf(value->in(0), own), distance}));
  }
  const auto bits = static_cast<int>(distance->bits() & (bitsOf(own) - 1));
  Access wide = op == LaneOp::Shl ? lane : (op == LaneOp::Rol ? own : widerOf(exactLane({value->in(0)}), lane));
  if (op == LaneOp::Sar && isUnsigned(wide)) op = LaneOp::Shr;
  // A logical shift of a negative number brings in ones for as long as it reads the extension of the sign.
  if (value->is(Op::Shr) && !isUnsigned(wide) && wide != own) {
    if (bits + bitsOf(lane) <= bitsOf(own)) op = LaneOp::Sar;
    if (op == LaneOp::Shr) wide = own;
  }
  if (bits >= bitsOf(wide)) wide = own;
  return code_.convert(plainLane(wide), lane,
                       code_.lanewise(op, wide, {vectorOf(value->in(0), wide), graph_.i32(bits)}));
}

// For a minimum, a maximum or an absolute value.
Node* VectorBody::ordered(Node* value, LaneOp op, Access lane) {
  const Access wide = widerOf(exactLane({value->in(0), value->lastInput()}), lane);
  if (isUnsigned(wide) && op == LaneOp::Abs) return vectorOf(value->in(0), lane);
  if (isUnsigned(wide)) op = op == LaneOp::Min ? LaneOp::MinUnsigned : LaneOp::MaxUnsigned;
  return code_.convert(plainLane(wide), lane, apply(op, value, wide));
}

Node* VectorBody::merged(Node* phi, Access lane) {
  const List<Block*>& predecessors = phi->block->predecessors;
  Node* result = vectorOf(phi->lastInput(), lane);
  for (size_t i = 0; i + 1 < predecessors.size(); ++i)
    result =
        code_.blend(lane, maskAs(maskOfEdge(predecessors[i], phi->block), lane), vectorOf(phi->in(i), lane), result);
  return result;
}

Node* VectorBody::apply(LaneOp op, Node* value, Access lane) {
  Node* a = vectorOf(value->in(0), lane);
  if (value->inputCount == 1) return code_.lanewise(op, lane, {a});
  Node* b = vectorOf(value->in(1), lane);
  return value->inputCount == 2 ? code_.lanewise(op, lane, {a, b})
                                : code_.lanewise(op, lane, {a, b, vectorOf(value->in(2), lane)});
}

Node* VectorBody::compute(Node* value, Access lane) {
  const Access own = laneOf(value->type);
  if (value->is(Op::Load)) {
    const LoopAccess& access = *std::ranges::find(plan_.accesses, value, &LoopAccess::node);
    return plan_.strideOf(access) == 0 ? invariant(value, lane) : loaded(access, access.element(), lane);
  }
  if (sizeOf(lane) > sizeOf(own)) return extended(value, exactLane({value}), lane);
  if (const std::optional<Linear> linear = linearOf(value, plan_.loop, nullptr)) return progression(*linear, lane);
  if (const auto found = plan_.extremes.find(value); found != plan_.extremes.end())
    return code_.lanewise(found->second.op, lane,
                          {vectorOf(found->second.chain, lane), vectorOf(found->second.term, lane)});
  if (const Access from = value->is(Op::And) ? extendedFrom(value->in(0)->root()) : Access::None;
      (from == Access::I8 || from == Access::I16) && value->in(1)->isConst(lowBits(bitsOf(from))))
    return extended(value->in(0), from == Access::I8 ? Access::U8 : Access::U16, lane);
  switch (value->op) {
    case Op::Phi:
      return merged(value, lane);
    case Op::Select:
      return code_.blend(lane, maskAs(maskOf(value, true), lane), vectorOf(value->in(2), lane),
                         vectorOf(value->in(3), lane));
    case Op::Extend:
      return extended(value->in(0), value->extension().from, lane);
    case Op::Convert:
      return converted(value, lane);
    case Op::Bitcast:
      return code_.convert(own, lane, vectorOf(value->in(0), laneOf(value->in(0)->type)));
    default:
      break;
  }
  const std::optional<LaneOp> op = laneOpOf(value);
  if (!op) return giveUp(lane);
  if (isShift(*op)) return shifted(value, *op, lane);
  if (*op == LaneOp::Min || *op == LaneOp::Max || *op == LaneOp::Abs) return ordered(value, *op, lane);
  if (*op < LaneOp::LeadingZeros) return apply(*op, value, lane);
  const Access whole = laneOf(value->in(0)->type);
  return code_.convert(whole, lane, apply(*op, value, whole));
}

}  // namespace jit
