// What each intrinsic of the Vector API becomes. The Java code that calls these has checked bounds, and has reduced the
// distances of shifts to the size of a lane.
#include <limits>

#include "jit/frontend/vector_api.h"
#include "jit/ir/fault_states.h"

namespace jit {
namespace {

// By the names of VectorSupport's constants.
constexpr std::pair<std::string_view, LaneOp> kOperations[] = {{"ABS", LaneOp::Abs},
                                                               {"NEG", LaneOp::Neg},
                                                               {"SQRT", LaneOp::Sqrt},
                                                               {"BIT_COUNT", LaneOp::BitCount},
                                                               {"ADD", LaneOp::Add},
                                                               {"SUB", LaneOp::Sub},
                                                               {"MUL", LaneOp::Mul},
                                                               {"DIV", LaneOp::Div},
                                                               {"MIN", LaneOp::Min},
                                                               {"MAX", LaneOp::Max},
                                                               {"AND", LaneOp::And},
                                                               {"OR", LaneOp::Or},
                                                               {"XOR", LaneOp::Xor},
                                                               {"FMA", LaneOp::Fma},
                                                               {"LSHIFT", LaneOp::Shl},
                                                               {"RSHIFT", LaneOp::Sar},
                                                               {"URSHIFT", LaneOp::Shr},
                                                               {"LROTATE", LaneOp::Rol},
                                                               {"RROTATE", LaneOp::Rol},
                                                               {"COMPRESS", LaneOp::Compress},
                                                               {"EXPAND", LaneOp::Expand},
                                                               {"TZ_COUNT", LaneOp::TrailingZeros},
                                                               {"LZ_COUNT", LaneOp::LeadingZeros},
                                                               {"REVERSE_BYTES", LaneOp::ByteSwap},
                                                               {"SADD", LaneOp::AddSaturating},
                                                               {"SSUB", LaneOp::SubSaturating},
                                                               {"SUADD", LaneOp::AddSaturatingUnsigned},
                                                               {"SUSUB", LaneOp::SubSaturatingUnsigned},
                                                               {"UMIN", LaneOp::MinUnsigned},
                                                               {"UMAX", LaneOp::MaxUnsigned}};

std::optional<LaneOp> operationNamed(std::string_view name) {
  const auto* found = std::ranges::find(kOperations, name, &std::pair<std::string_view, LaneOp>::first);
  return found != std::end(kOperations) ? std::optional(found->second) : std::nullopt;
}

// VectorSupport's codes for conditions, which are the same in every release.
enum Test : uint8_t { kEq = 0, kGt = 1, kOverflow = 2, kLt = 3, kNe = 4, kLe = 5, kGe = 7, kUnsigned = 16 };

std::optional<Cond> conditionOf(int test, Access lane) {
  const bool hasSign = (test & kUnsigned) == 0;
  if (!hasSign && isFloat(lane)) return std::nullopt;
  switch (test & ~kUnsigned) {
    case kEq:
      return Cond::Eq;
    case kNe:
      return Cond::Ne;
    case kLt:
      return hasSign ? Cond::Lt : Cond::Below;
    case kGt:
      return hasSign ? Cond::Gt : Cond::Above;
    case kLe:
      return isFloat(lane) ? Cond::OrderedLe : (hasSign ? Cond::Le : Cond::BelowEq);
    case kGe:
      return isFloat(lane) ? Cond::OrderedGe : (hasSign ? Cond::Ge : Cond::AboveEq);
    default:
      return std::nullopt;
  }
}

int64_t bitsOfNumber(double number, Access lane) {
  if (!isFloat(lane)) return static_cast<int64_t>(number);
  return lane == Access::F32 ? std::bit_cast<int32_t>(static_cast<float>(number)) : std::bit_cast<int64_t>(number);
}

int64_t identityOf(LaneOp op, Access lane) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const int64_t greatest = lowBits(bitsOf(lane) - 1);
  if (op == LaneOp::Min) return isFloat(lane) ? bitsOfNumber(kInfinity, lane) : greatest;
  if (op == LaneOp::Max) return isFloat(lane) ? bitsOfNumber(-kInfinity, lane) : ~greatest;
  return op == LaneOp::And ? -1 : bitsOfNumber(op == LaneOp::Mul ? 1 : 0, lane);
}

}  // namespace

const VectorApi::Expansion* VectorApi::expansionOf(std::string_view name) {
  static constexpr Expansion kExpansions[] = {{"fromBitsCoerced", &VectorApi::fromBits, 0},
                                              {"broadcastCoerced", &VectorApi::fromBits, 0},
                                              {"indexPartiallyInUpperRange", &VectorApi::upperRange, 0},
                                              {"indexVector", &VectorApi::addIndex, 0},
                                              {"reductionCoerced", &VectorApi::reduce, 1},
                                              {"extract", &VectorApi::extract, 0},
                                              {"insert", &VectorApi::insert, 0},
                                              {"unaryOp", &VectorApi::unary, 1},
                                              {"binaryOp", &VectorApi::binary, 1},
                                              {"ternaryOp", &VectorApi::ternary, 1},
                                              {"broadcastInt", &VectorApi::shift, 1},
                                              {"load", &VectorApi::load, 0},
                                              {"loadMasked", &VectorApi::load, 0},
                                              {"store", &VectorApi::store, 0},
                                              {"storeMasked", &VectorApi::store, 0},
                                              {"loadWithMap", &VectorApi::gather, 0},
                                              {"test", &VectorApi::test, 1},
                                              {"compare", &VectorApi::compare, 1},
                                              {"blend", &VectorApi::blend, 0},
                                              {"rearrangeOp", &VectorApi::rearrange, 0},
                                              {"selectFromOp", &VectorApi::selectFrom, 0},
                                              {"selectFromTwoVectorOp", &VectorApi::selectFromTwo, 0},
                                              {"convert", &VectorApi::convert, 1},
                                              {"compressExpandOp", &VectorApi::compress, 1},
                                              {"maskReductionCoerced", &VectorApi::reduceMask, 1},
                                              {"shuffleIota", &VectorApi::shuffleIota, 0},
                                              {"shuffleToVector", &VectorApi::shuffleToVector, 0}};
  const Expansion* found = std::ranges::find(kExpansions, name, &Expansion::name);
  return found != std::end(kExpansions) ? found : nullptr;
}

// The API passes the bits of a lane as a long.
Node* VectorApi::broadcastBits(Node* bits) {
  if (sizeOf(lane_) < sizeOf(Access::I64)) bits = code_.cast(Type::I32, bits);
  if (isFloat(lane_)) bits = code_.scalar(Op::Bitcast, typeOf(lane_), {bits});
  return code_.broadcast(mainShape().vector, lane_, bits);
}

Node* VectorApi::asLong(Node* value) {
  if (isFloat(value->type)) value = code_.scalar(Op::Bitcast, typeOf(integerLaneLike(lane_)), {value});
  return code_.cast(Type::I64, value);
}

Node* VectorApi::fromBits() {
  const Shape shape = mainShape();
  const bool hasBitForEachLane = ints_.size() > 1 && constantInt(1) != 0;
  return box(hasBitForEachLane ? code_.bitsToMask(shape.vector, shape.lane, longs_[0]) : broadcastBits(longs_[0]),
             shape);
}

Node* VectorApi::firstLanes(Node* count) {
  const Shape shape = shapeOf(Kind::Mask);
  return box(code_.bitsToMask(shape.vector, shape.lane, code_.firstBits(count)), shape);
}

// The offset is not negative, and is less than the limit.
Node* VectorApi::upperRange() {
  return firstLanes(code_.scalar(Op::Min, code_.scalar(Op::Sub, longs_[1], longs_[0]), count_));
}

Node* VectorApi::addIndex() {
  const Shape shape = mainShape();
  Node* step = code_.broadcast(shape.vector, lane_, code_.cast(typeOf(lane_), ints_[1]));
  Node* indexes = code_.constant(shape.vector, lane_, [this](int i) { return bitsOfNumber(i, lane_); });
  if (!ints_[1]->isConst(1)) indexes = code_.lanewise(LaneOp::Mul, lane_, {indexes, step});
  return box(code_.lanewise(LaneOp::Add, lane_, {operand(0), indexes}), shape);
}

// The API leaves the order of a floating-point reduction open. Its sums start from +0.
Node* VectorApi::reduce() {
  const std::optional<LaneOp> op = operationNamed(operationName(constantInt(0)));
  if (!op || *op > LaneOp::Max) return decline();
  Node* total =
      code_.reduce(*op, lane_, masked(operand(0), code_.splat(mainShape().vector, lane_, identityOf(*op, lane_))));
  return asLong(isFloat(lane_) && op == LaneOp::Add ? code_.scalar(Op::Add, total, graph_.constant(total->type, 0))
                                                    : total);
}

Node* VectorApi::permute(Node* vector, Node* indexes) {
  const Access lane = integerLaneLike(lane_);
  return code_.lanewise(
      LaneOp::Permute, lane,
      {vector, code_.lanewise(LaneOp::And, lane, {indexes, code_.splat(vector->type, lane, count_ - 1)})});
}

Node* VectorApi::extract() {
  const Shape shape = mainShape();
  Node* vector = operand(0);
  if (shape.kind == Kind::Shuffle) return decline();
  if (shape.kind == Kind::Mask)
    return code_.scalar(Op::And, code_.scalar(Op::Shr, code_.maskToBits(lane_, vector), ints_[1]), 1);
  if (!ints_[1]->isConst(0)) vector = permute(vector, code_.broadcast(shape.vector, integerLaneLike(lane_), ints_[1]));
  return asLong(code_.firstLane(lane_, vector));
}

Node* VectorApi::insert() {
  const Shape shape = mainShape();
  Node* chosen = code_.bitsToMask(shape.vector, lane_, code_.scalar(Op::Shl, graph_.i64(1), ints_[1]));
  return box(code_.blend(lane_, chosen, broadcastBits(longs_[0]), operand(0)), shape);
}

Node* VectorApi::lanewiseOf(std::initializer_list<Node*> inputs) {
  const Shape shape = mainShape();
  const std::string_view name = operationName(constantInt(0));
  const std::optional<LaneOp> op = operationNamed(name);
  if (!op) return decline();
  Node* first = inputs.begin()[0];
  if (name != "RROTATE") return box(masked(code_.lanewise(*op, shape.lane, inputs), first), shape);
  Node* right = inputs.begin()[1];
  const int last = bitsOf(lane_) - 1;
  Node* left =
      isVector(right->type)
          ? code_.lanewise(LaneOp::And, lane_,
                           {code_.lanewise(LaneOp::Neg, lane_, {right}), code_.splat(shape.vector, lane_, last)})
          : code_.scalar(Op::And, code_.scalar(Op::Neg, Type::I32, {right}), last);
  return box(masked(code_.lanewise(*op, lane_, {first, left}), first), shape);
}

// The base is an array of any primitive type, or null with the address in the offset.
VectorBuilder::Address VectorApi::addressOf(Access element, bool isStore) {
  Node* base = builder_.refine(objects_[0]);
  const vm::Class* type = base->stamp.klass;
  Alias alias = base->isNull() && isStore ? Alias::OffHeap : Alias::Any;
  if (base->stamp.nonNull && type != nullptr && type->isArray()) alias = elementAlias(accessOf(type->elementType()));
  return {base,
          longs_[0],
          {0, alias, element},
          base->stamp.nonNull ? nullptr : withoutUnwoundValues(graph_, parser_.stateInCall())};
}

Node* VectorApi::load() {
  const Shape shape = mainShape();
  if (shape.kind == Kind::Shuffle) return decline();
  if (shape.kind == Kind::Mask) {
    Node* booleans = code_.load(code_.typeFor(Access::I8, count_), addressOf(Access::I8, false));
    Node* chosen = code_.compare(Cond::Ne, Access::I8, booleans, code_.splat(booleans->type, Access::I8, 0));
    return box(code_.convert(Access::I8, shape.lane, chosen), shape);
  }
  // A whole load is quicker than a masked one without AVX-512, and the caller says whether all of it is in bounds.
  if (mask_ != nullptr && !graph_.vectors.hasMasks && ints_[1]->isConst(1))
    return box(masked(code_.load(shape.vector, addressOf(lane_, false)), zero()), shape);
  Node* chosen = mask();
  return code_.isSupported ? box(code_.load(shape.vector, addressOf(lane_, false), chosen), shape) : nullptr;
}

Node* VectorApi::store() {
  const Shape shape = mainShape();
  if (shape.kind == Kind::Shuffle) return decline();
  Node* value = operand(1);
  const Access element = shape.kind == Kind::Mask ? Access::I8 : lane_;
  if (shape.kind == Kind::Mask)
    value = code_.lanewise(LaneOp::Neg, element, {code_.convert(shape.lane, element, value)});
  Node* chosen = mask();
  code_.store(addressOf(element, true), value, chosen);
  return nullptr;
}

Node* VectorApi::gather() {
  const Node* offset = longs_[0]->root();
  if (isNarrowerThanInt(lane_) || !offset->isConst() || !builder_.refine(objects_[0])->stamp.nonNull ||
      (mask_ != nullptr && !mask_->isNull()))
    return decline();
  VectorBuilder::Address address = addressOf(lane_, false);
  address.index = unbox(objects_[1], shapeOf(classes_.back(), Access::I32, count_));
  address.place.offset = static_cast<int32_t>(offset->bits());
  address.place.scale = sizeShiftOf(lane_);
  return box(code_.gather(mainShape().vector, address), mainShape());
}

// The second mask always has all its lanes set.
Node* VectorApi::test() {
  const int kind = constantInt(0);
  if (kind != kNe && kind != kOverflow) return decline();
  Node* bits = code_.maskToBits(lane_, operand(0));
  return builder_.truthOf(kind == kNe ? Condition{Cond::Ne, bits, graph_.i64(0)}
                                      : Condition{Cond::Eq, bits, graph_.i64(lowBits(count_))});
}

Node* VectorApi::compare() {
  const std::optional<Cond> cond = conditionOf(constantInt(0), lane_);
  if (!cond) return decline();
  const Shape shape = shapeOf(Kind::Mask);
  Node* result = code_.compare(*cond, lane_, operand(0), operand(1));
  Node* chosen = mask();
  return box(chosen != nullptr ? code_.lanewise(LaneOp::And, shape.lane, {result, chosen}) : result, shape);
}

Node* VectorApi::blend() {
  return box(code_.blend(lane_, unbox(mask_, shapeOf(Kind::Mask)), operand(1), operand(0)), mainShape());
}

Node* VectorApi::rearrange() {
  const Shape shuffle = shapeOf(Kind::Shuffle);
  Node* indexes = code_.convert(shuffle.lane, integerLaneLike(lane_), unbox(objects_[1], shuffle));
  return box(masked(permute(operand(0), indexes), zero()), mainShape());
}

Node* VectorApi::selectFrom() {
  Node* indexes = code_.convert(lane_, integerLaneLike(lane_), operand(0));
  return box(masked(permute(operand(1), indexes), zero()), mainShape());
}

Node* VectorApi::selectFromTwo() {
  if (isFloat(lane_)) return decline();
  Node* indexes = operand(0);
  Node* inFirst = code_.compare(Cond::NoBits, lane_, indexes, code_.splat(indexes->type, lane_, count_));
  return box(code_.blend(lane_, inFirst, permute(operand(1), indexes), permute(operand(2), indexes)), mainShape());
}

Node* VectorApi::zeroExtend(Node* vector, Type type) {
  if (type <= vector->type) return code_.resize(type, vector);
  Node* kept = code_.constant(type, Access::I8, [=](int i) { return i < bytesOf(vector->type) ? -1 : 0; });
  return code_.lanewise(LaneOp::And, Access::I8, {code_.resize(type, vector), kept});
}

// Lanes that the result has no room for are dropped, and those that the source cannot fill are zero.
Node* VectorApi::convert() {
  const int count = constantInt(2);
  if (lanes_.size() != 2 || !std::has_single_bit<unsigned>(count) || count > kMostVectorBytes) return decline();
  const Shape from = mainShape();
  const Shape to = shapeOf(classes_[1], lanes_[1], count);
  const std::string_view name = operationName(constantInt(0));
  if ((from.kind == Kind::Mask) != (to.kind == Kind::Mask) || (from.kind == Kind::Mask && count != count_) ||
      !code_.isSupported)
    return decline();
  Node* vector = operand(0);
  if (name != "REINTERPRET" || from.kind == Kind::Mask) {
    Access source = from.lane;
    if (name == "UCAST" && sizeOf(to.lane) > sizeOf(source))
      source = source == Access::I8 ? Access::U8 : (source == Access::I16 ? Access::U16 : Access::U32);
    vector = code_.convert(source, to.lane, code_.resize(code_.typeFor(source, std::min(count, count_)), vector));
  }
  return box(zeroExtend(vector, to.vector), to);
}

Node* VectorApi::compress() {
  const std::optional<LaneOp> op = operationNamed(operationName(constantInt(0)));
  Node* chosen = unbox(mask_, shapeOf(Kind::Mask));
  if (op) return box(code_.lanewise(*op, lane_, {operand(0), chosen}), mainShape());
  return firstLanes(code_.cast(Type::I64, code_.scalar(Op::BitCount, Type::I32, {code_.maskToBits(lane_, chosen)})));
}

Node* VectorApi::reduceMask() {
  constexpr int kLastBit = 63;
  const std::string_view name = operationName(constantInt(0));
  Node* result = code_.maskToBits(lane_, operand(0));
  auto count = [&](Op op) { return code_.scalar(op, Type::I32, {result}); };
  if (name == "MASK_TRUECOUNT") {
    result = count(Op::BitCount);
  } else if (name == "MASK_FIRSTTRUE") {
    result = code_.scalar(Op::Min, count(Op::TrailingZeros), count_);
  } else if (name == "MASK_LASTTRUE") {
    result = code_.scalar(Op::Sub, graph_.i32(kLastBit), count(Op::LeadingZeros));
  } else if (name != "MASK_TOLONG") {
    return decline();
  }
  return code_.cast(typeOf(method_.returnType), result);
}

// Lane i is start + i * step. An index out of range is wrapped into it, or else to just below zero.
Node* VectorApi::shuffleIota() {
  const Shape shape = mainShape();
  const bool wraps = constantInt(3) != 0;
  if (!wraps || (ints_[1]->isConst() && ints_[2]->isConst())) {
    const int64_t start = constantInt(1);
    const int64_t step = constantInt(2);
    return box(code_.constant(shape.vector, shape.lane,
                              [&](int i) {
                                const auto index = static_cast<int32_t>(start + i * step);
                                return (index & (count_ - 1)) - (wraps || (index >= 0 && index < count_) ? 0 : count_);
                              }),
               shape);
  }
  auto apply = [&](LaneOp op, Node* a, Node* b) {
    return code_.lanewise(op, shape.lane, {a, code_.broadcast(shape.vector, shape.lane, b)});
  };
  Node* steps = apply(LaneOp::Mul, code_.constant(shape.vector, shape.lane, [](int i) { return i; }), ints_[2]);
  return box(apply(LaneOp::And, apply(LaneOp::Add, steps, ints_[1]), graph_.i32(count_ - 1)), shape);
}

Node* VectorApi::shuffleToVector() {
  const Shape shuffle = shapeOf(Kind::Shuffle);
  return box(code_.convert(shuffle.lane, lane_, unbox(objects_[0], shuffle)), mainShape());
}

}  // namespace jit
