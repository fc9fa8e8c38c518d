// The handlers that move and compute values. Each is an instance of a template, specialised for a type and an
// operation. interpreter/handlers.h says what their operands mean.
#include "vm/interpreter/handlers.h"
#include "vm/interpreter/java_math.h"
#include "vm/runtime/exceptions.h"

namespace vm {
namespace {

using U32 = uint32_t;  // Java's arithmetic wraps, but in C++ only unsigned arithmetic does
using U64 = uint64_t;

template <int Count>
Exit move(const Instruction* ip, Slot* fp, Thread& thread) {
  Slot* target = fp + ip->a;
  target[0] = fp[ip->b];
  if constexpr (Count > 1) target[1] = fp[ip->c];
  if constexpr (Count > 2) target[2] = fp[ip->x];
  return next(ip, fp, thread);
}

Exit constant(const Instruction* ip, Slot* fp, Thread& thread) {
  fp[ip->a] = {ip->wide<uint64_t>()};
  return next(ip, fp, thread);
}

// This is kept out of line, because a local array in the handler would prevent its tail call.
[[gnu::noinline]] void shuffleSlots(Slot* slots, Op op) {
  Slot popped[4];
  for (int i = 0; i < infoOf(op).pops; ++i) popped[i] = slots[i];
  for (char source : stackShuffleOf(op)) *slots++ = popped[source - '0'];
}

template <Op Shuffle>
Exit shuffle(const Instruction* ip, Slot* fp, Thread& thread) {
  shuffleSlots(fp + ip->a, Shuffle);
  return next(ip, fp, thread);
}

template <typename T, auto Operation>
Exit unary(const Instruction* ip, Slot* fp, Thread& thread) {
  fp[ip->a] = Slot::of(Operation(fp[ip->b].as<T>()));
  return next(ip, fp, thread);
}

template <typename T, bool Immediate>
T rightOperand(const Instruction* ip, const Slot* fp) {
  if constexpr (Immediate)
    return static_cast<T>(static_cast<int32_t>(ip->x));
  else
    return fp[ip->c].as<T>();
}

template <typename T, auto Operation, bool Immediate = false>
Exit binary(const Instruction* ip, Slot* fp, Thread& thread) {
  fp[ip->a] = Slot::of(Operation(fp[ip->b].as<T>(), rightOperand<T, Immediate>(ip, fp)));
  return next(ip, fp, thread);
}

[[gnu::noinline]] Exit throwDivisionByZero(const Instruction* ip, Thread& thread) {
  thread.stack.frame->ip = ip;
  raiseDivisionByZero(thread);
  return unwind(thread);
}

template <typename T, bool Remainder, bool Immediate>
Exit divide(const Instruction* ip, Slot* fp, Thread& thread) {
  T dividend = fp[ip->b].as<T>();
  T divisor = rightOperand<T, Immediate>(ip, fp);
  if (divisor == 0) [[unlikely]]
    return throwDivisionByZero(ip, thread);
  // The processor traps on MIN_VALUE / -1, where Java gives MIN_VALUE with a remainder of 0 (JVMS 6.5, idiv).
  if (divisor == -1) [[unlikely]]
    fp[ip->a] = Slot::of(Remainder ? 0 : -static_cast<std::make_unsigned_t<T>>(dividend));
  else
    fp[ip->a] = Slot::of(Remainder ? dividend % divisor : dividend / divisor);
  return next(ip, fp, thread);
}

constexpr auto kAdd = [](auto a, auto b) { return a + b; };
constexpr auto kSubtract = [](auto a, auto b) { return a - b; };
constexpr auto kMultiply = [](auto a, auto b) { return a * b; };
constexpr auto kDivide = [](auto a, auto b) { return a / b; };
constexpr auto kRemainder = [](auto a, auto b) { return std::fmod(a, b); };
constexpr auto kAnd = [](auto a, auto b) { return a & b; };
constexpr auto kOr = [](auto a, auto b) { return a | b; };
constexpr auto kXor = [](auto a, auto b) { return a ^ b; };
// A shift uses only the low 5 bits of its count, or 6 for a long (JVMS 6.5, ishl).
constexpr auto kShiftLeft = [](auto a, auto b) { return a << (b & (sizeof(a) * 8 - 1)); };
constexpr auto kShiftRight = [](auto a, auto b) { return a >> (b & (sizeof(a) * 8 - 1)); };
constexpr auto kNegate = [](auto a) { return -a; };
template <int IfUnordered>
constexpr auto kCompare = [](auto a, auto b) { return compareValues(a, b, IfUnordered); };
template <typename To>
constexpr auto kConvert = [](auto a) { return static_cast<To>(a); };
template <typename To>
constexpr auto kTruncate = [](auto a) { return truncateToInteger<To>(a); };

template <bool Immediate>
Handler integerHandler(Op op) {
  switch (op) {
    case Op::Iadd:
      return binary<U32, kAdd, Immediate>;
    case Op::Ladd:
      return binary<U64, kAdd, Immediate>;
    case Op::Isub:
      return binary<U32, kSubtract, Immediate>;
    case Op::Lsub:
      return binary<U64, kSubtract, Immediate>;
    case Op::Imul:
      return binary<U32, kMultiply, Immediate>;
    case Op::Lmul:
      return binary<U64, kMultiply, Immediate>;
    case Op::Idiv:
      return divide<int32_t, false, Immediate>;
    case Op::Ldiv:
      return divide<int64_t, false, Immediate>;
    case Op::Irem:
      return divide<int32_t, true, Immediate>;
    case Op::Lrem:
      return divide<int64_t, true, Immediate>;
    case Op::Ishl:
      return binary<U32, kShiftLeft, Immediate>;
    case Op::Lshl:
      return binary<U64, kShiftLeft, Immediate>;
    case Op::Ishr:
      return binary<int32_t, kShiftRight, Immediate>;
    case Op::Lshr:
      return binary<int64_t, kShiftRight, Immediate>;
    case Op::Iushr:
      return binary<U32, kShiftRight, Immediate>;
    case Op::Lushr:
      return binary<U64, kShiftRight, Immediate>;
    case Op::Iand:
      return binary<U32, kAnd, Immediate>;
    case Op::Land:
      return binary<U64, kAnd, Immediate>;
    case Op::Ior:
      return binary<U32, kOr, Immediate>;
    case Op::Lor:
      return binary<U64, kOr, Immediate>;
    case Op::Ixor:
      return binary<U32, kXor, Immediate>;
    case Op::Lxor:
      return binary<U64, kXor, Immediate>;
    default:
      return nullptr;
  }
}

}  // namespace

Handler moveHandler(int count) { return count == 1 ? move<1> : count == 2 ? move<2> : move<3>; }

Handler constantHandler() { return constant; }

Handler shuffleHandler(Op op) {
  switch (op) {
    case Op::DupX1:
      return shuffle<Op::DupX1>;
    case Op::DupX2:
      return shuffle<Op::DupX2>;
    case Op::Dup2X1:
      return shuffle<Op::Dup2X1>;
    case Op::Dup2X2:
      return shuffle<Op::Dup2X2>;
    default:
      return shuffle<Op::Swap>;
  }
}

Handler unaryHandler(Op op) {
  switch (op) {
    case Op::Ineg:
      return unary<U32, kNegate>;
    case Op::Lneg:
      return unary<U64, kNegate>;
    case Op::Fneg:
      return unary<float, kNegate>;
    case Op::Dneg:
      return unary<double, kNegate>;
    case Op::I2l:
      return unary<int32_t, kConvert<int64_t>>;
    case Op::I2f:
      return unary<int32_t, kConvert<float>>;
    case Op::I2d:
      return unary<int32_t, kConvert<double>>;
    case Op::L2i:
      return unary<int64_t, kConvert<int32_t>>;
    case Op::L2f:
      return unary<int64_t, kConvert<float>>;
    case Op::L2d:
      return unary<int64_t, kConvert<double>>;
    case Op::F2i:
      return unary<float, kTruncate<int32_t>>;
    case Op::F2l:
      return unary<float, kTruncate<int64_t>>;
    case Op::F2d:
      return unary<float, kConvert<double>>;
    case Op::D2i:
      return unary<double, kTruncate<int32_t>>;
    case Op::D2l:
      return unary<double, kTruncate<int64_t>>;
    case Op::D2f:
      return unary<double, kConvert<float>>;
    case Op::I2b:
      return unary<int32_t, kConvert<int8_t>>;
    case Op::I2c:
      return unary<int32_t, kConvert<uint16_t>>;
    case Op::I2s:
      return unary<int32_t, kConvert<int16_t>>;
    default:
      return nullptr;
  }
}

Handler binaryHandler(Op op) {
  switch (op) {
    case Op::Fadd:
      return binary<float, kAdd>;
    case Op::Dadd:
      return binary<double, kAdd>;
    case Op::Fsub:
      return binary<float, kSubtract>;
    case Op::Dsub:
      return binary<double, kSubtract>;
    case Op::Fmul:
      return binary<float, kMultiply>;
    case Op::Dmul:
      return binary<double, kMultiply>;
    case Op::Fdiv:
      return binary<float, kDivide>;
    case Op::Ddiv:
      return binary<double, kDivide>;
    case Op::Frem:
      return binary<float, kRemainder>;
    case Op::Drem:
      return binary<double, kRemainder>;
    case Op::Lcmp:
      return binary<int64_t, kCompare<0>>;
    case Op::Fcmpl:
      return binary<float, kCompare<-1>>;
    case Op::Fcmpg:
      return binary<float, kCompare<1>>;
    case Op::Dcmpl:
      return binary<double, kCompare<-1>>;
    case Op::Dcmpg:
      return binary<double, kCompare<1>>;
    default:
      return integerHandler<false>(op);
  }
}

Handler immediateHandler(Op op) { return integerHandler<true>(op); }

}  // namespace vm
