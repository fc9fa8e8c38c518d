// Intrinsics of Math, and of the classes of numbers.
#include <cmath>

#include "jit/frontend/intrinsics.h"
#include "jit/library/helpers.h"
#include "jit/library/runtime_calls.h"

namespace jit {
namespace {

int64_t leastOf(Type type) { return type == Type::I64 ? INT64_MIN : INT32_MIN; }
int64_t greatestOf(Type type) { return ~leastOf(type); }

Node* asDouble(Builder& builder, Node* value) {
  return value->type == Type::F32 ? builder.convert(Type::F64, value) : value;
}

Node* floorOf(Builder& builder, Node* value) {
  Node* floor = builder.graph.make(Op::Round, Type::F64, {value});
  floor->rounding().mode = RoundingMode::Down;
  return builder.add(floor);
}

}  // namespace

template <Op Operation>
bool Intrinsics::operation() {
  return yield(builder_.add(graph_.make(Operation, typeOf(method_.returnType), arguments_)));
}

template <RoundingMode Mode>
bool Intrinsics::round() {
  Node* node = graph_.make(Op::Round, typeOf(method_.returnType), arguments_);
  node->rounding().mode = Mode;
  return yield(builder_.add(node));
}

Intrinsics::Expand Intrinsics::expansionOfArithmetic(vm::Intrinsic intrinsic) {
  using enum vm::Intrinsic;
  switch (intrinsic) {
    case Math_sqrt:
    case StrictMath_sqrt:
      return &Intrinsics::operation<Op::Sqrt>;
    case Math_absInt:
    case Math_absLong:
    case Math_absFloat:
    case Math_absDouble:
    case StrictMath_absInt:
    case StrictMath_absLong:
    case StrictMath_absFloat:
    case StrictMath_absDouble:
      return &Intrinsics::operation<Op::Abs>;
    case Math_minInt:
    case Math_minLong:
    case Math_minFloat:
    case Math_minDouble:
    case StrictMath_minInt:
    case StrictMath_minLong:
    case StrictMath_minFloat:
    case StrictMath_minDouble:
      return &Intrinsics::operation<Op::Min>;
    case Math_maxInt:
    case Math_maxLong:
    case Math_maxFloat:
    case Math_maxDouble:
    case StrictMath_maxInt:
    case StrictMath_maxLong:
    case StrictMath_maxFloat:
    case StrictMath_maxDouble:
      return &Intrinsics::operation<Op::Max>;
    case Math_fmaFloat:
    case Math_fmaDouble:
    case StrictMath_fmaFloat:
    case StrictMath_fmaDouble:
      return &Intrinsics::operation<Op::Fma>;
    case Math_rint:
    case StrictMath_rint:
      return &Intrinsics::round<RoundingMode::ToEven>;
    case Math_floor:
    case StrictMath_floor:
      return &Intrinsics::round<RoundingMode::Down>;
    case Math_ceil:
    case StrictMath_ceil:
      return &Intrinsics::round<RoundingMode::Up>;
    case Math_multiplyHigh:
    case StrictMath_multiplyHigh:
      return &Intrinsics::operation<Op::MulHigh>;
    case Math_unsignedMultiplyHigh:
      return &Intrinsics::operation<Op::MulHighUnsigned>;
    case Math_roundFloat:
    case Math_roundDouble:
      return &Intrinsics::roundToInteger;
    case Math_copySignFloat:
    case Math_copySignDouble:
      return &Intrinsics::operation<Op::CopySign>;
    case Math_addExactInt:
    case Math_addExactLong:
      return &Intrinsics::addExact;
    case Math_subtractExactInt:
    case Math_subtractExactLong:
      return &Intrinsics::subtractExact;
    case Math_multiplyExactInt:
    case Math_multiplyExactLong:
      return &Intrinsics::multiplyExact;
    case Math_pow:
      return &Intrinsics::square;
    case Integer_numberOfLeadingZeros:
    case Long_numberOfLeadingZeros:
      return &Intrinsics::operation<Op::LeadingZeros>;
    case Integer_numberOfTrailingZeros:
    case Long_numberOfTrailingZeros:
      return &Intrinsics::operation<Op::TrailingZeros>;
    case Integer_bitCount:
    case Long_bitCount:
      return &Intrinsics::operation<Op::BitCount>;
    case Integer_reverseBytes:
    case Long_reverseBytes:
      return &Intrinsics::operation<Op::ByteSwap>;
    case Float_floatToRawIntBits:
    case Float_intBitsToFloat:
    case Double_doubleToRawLongBits:
    case Double_longBitsToDouble:
      return &Intrinsics::operation<Op::Bitcast>;
    case Integer_compare:
    case Long_compare:
      return &Intrinsics::operation<Op::Compare>;
    case Integer_compareUnsigned:
    case Long_compareUnsigned:
      return &Intrinsics::compareUnsigned;
    case Integer_reverse:
    case Long_reverse:
      return &Intrinsics::reverseBits;
    case Integer_compress:
    case Long_compress:
      return &Intrinsics::operation<Op::GatherBits>;
    case Integer_expand:
    case Long_expand:
      return &Intrinsics::operation<Op::ScatterBits>;
    case Float_float16ToFloat:
      return &Intrinsics::floatOfHalf;
    case Float_floatToFloat16:
      return &Intrinsics::halfOfFloat;
    default:
      return nullptr;
  }
}

bool Intrinsics::square() {
  return arguments_[1] == graph_.f64(2) && yield(builder_.binary(Op::Mul, arguments_[0], arguments_[0]));
}

// Math.round gives the floor, plus one if the fraction is at least a half. Adding a half first would round twice.
// The conversion saturates and takes NaN to zero, as Math.round must, and in those cases nothing is added.
bool Intrinsics::roundToInteger() {
  Node* value = asDouble(builder_, arguments_[0]);
  Node* floor = floorOf(builder_, value);
  const Type type = typeOf(method_.returnType);
  Node* roundsUp = builder_.truthOf({Cond::OrderedGe, builder_.binary(Op::Sub, value, floor), graph_.f64(0.5)});
  if (type == Type::I64) roundsUp = builder_.extend(Access::U32, roundsUp);
  return yield(builder_.binary(Op::Add, builder_.convert(type, floor), roundsUp));
}

// Flipping the sign bits turns the unsigned order into the signed one.
bool Intrinsics::compareUnsigned() {
  Node* sign = graph_.constant(arguments_[0]->type, leastOf(arguments_[0]->type));
  return yield(
      builder_.emit(Op::Compare, Type::I32,
                    {builder_.binary(Op::Xor, arguments_[0], sign), builder_.binary(Op::Xor, arguments_[1], sign)}));
}

bool Intrinsics::reverseBits() {
  const Type type = arguments_[0]->type;
  return instructionsOfThisProcessor().hasGaloisField &&
         yield(builder_.emit(Op::ByteSwap, type, {builder_.emit(Op::BitSwap, type, {arguments_[0]})}));
}

// In this conversion and the next, the processor keeps other bits of a NaN than the JDK's code does.
bool Intrinsics::floatOfHalf() {
  Node* value = builder_.emit(Op::FromHalf, Type::F32, {arguments_[0]});
  return !proceedIf({Cond::Eq, value, value}) || yield(value);
}

bool Intrinsics::halfOfFloat() {
  return !proceedIf({Cond::Eq, arguments_[0], arguments_[0]}) ||
         yield(builder_.emit(Op::ToHalf, Type::I32, {arguments_[0]}));
}

// Exact arithmetic guards against overflow. A constant operand bounds the other instead, because passes can prove such
// a bound or move it out of a loop. Once there has been an overflow, the bytecode is better than a call.
bool Intrinsics::addExact() {
  if (!maySpeculate()) return false;
  Node* a = arguments_[0];
  Node* b = arguments_[1];
  if (a->isConst()) std::swap(a, b);
  if (!b->isConst()) {
    require(Cond::SumFits, a, b);
  } else if (b->bits() >= 0) {
    require(Cond::Le, a, graph_.constant(a->type, greatestOf(a->type) - b->bits()));
  } else {
    require(Cond::Ge, a, graph_.constant(a->type, leastOf(a->type) - b->bits()));
  }
  return yield(builder_.binary(Op::Add, a, b));
}

// a - b is ~(~a + b), and a number fits just if its complement does.
bool Intrinsics::subtractExact() {
  if (!maySpeculate()) return false;
  Node* a = arguments_[0];
  require(Cond::SumFits, builder_.binary(Op::Xor, a, graph_.constant(a->type, -1)), arguments_[1]);
  return yield(builder_.binary(Op::Sub, a, arguments_[1]));
}

bool Intrinsics::multiplyExact() {
  if (!maySpeculate()) return false;
  Node* a = arguments_[0];
  Node* b = arguments_[1];
  for (const auto& [factor, other] : {std::pair(b->root(), a), std::pair(a->root(), b)}) {
    if (!factor->isConst() || factor->bits() <= 0) continue;
    require(Cond::Ge, other, graph_.constant(a->type, leastOf(a->type) / factor->bits()));
    require(Cond::Le, other, graph_.constant(a->type, greatestOf(a->type) / factor->bits()));
    return yield(builder_.binary(Op::Mul, a, b));
  }
  require(Cond::ProductFits, a, b);
  return yield(builder_.binary(Op::Mul, a, b));
}

// The C library's fmod takes a step for each bit of the quotient. But with the right quotient, one fused multiply-add
// gives the remainder exactly. That it lies from zero to below the divisor shows that the quotient was right.
Outcomes remainderOf(Builder& builder, Node* dividend, Node* divisor) {
  Graph& graph = builder.graph;
  Node* a = asDouble(builder, dividend);
  Node* b = asDouble(builder, divisor);
  Node* size = builder.emit(Op::Abs, Type::F64, {a});
  Node* unit = builder.emit(Op::Abs, Type::F64, {b});
  Node* quotient = floorOf(builder, builder.binary(Op::Div, size, unit));
  Node* rest = builder.emit(Op::Fma, Type::F64, {quotient, builder.emit(Op::Neg, Type::F64, {unit}), size});
  std::vector<Block*> wrong;
  for (const Condition& isRight : {Condition{Cond::OrderedGe, rest, graph.f64(0)}, Condition{Cond::Lt, rest, unit}}) {
    const Block* from = builder.block;
    graph.branch(builder.block, isRight.cond, isRight.a, isRight.b, kAlmostAlways);
    builder.block = from->successors[0];
    wrong.push_back(from->successors[1]);
  }
  Outcomes outcomes;
  auto finish = [&](Node* result) {
    if (dividend->type == Type::F32) result = builder.convert(Type::F32, result);
    outcomes.push_back({std::exchange(builder.block, nullptr), result});
  };
  finish(builder.binary(Op::CopySign, rest, a));
  builder.join(wrong);
  const Callee slowly{.function = entry<double(double, double)>(std::fmod), .kind = CallKind::Leaf};
  finish(builder.add(builder.makeCall(slowly, Type::F64, std::array{a, b})));
  return outcomes;
}

}  // namespace jit
