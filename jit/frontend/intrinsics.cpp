// Which expansion each intrinsic has, the expansions for numbers and threads, and calls of library helpers.
#include "jit/frontend/intrinsics.h"

#include "jit/library/helpers.h"
#include "vm/model/loader.h"
#include "vm/model/thread.h"

namespace jit {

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

template <MemoryOrder Order>
bool Intrinsics::fence() {
  builder_.emit(Op::Fence, Type::Void, {})->ordering().order = Order;
  return true;
}

Intrinsics::Expand Intrinsics::expansionOf(vm::Intrinsic intrinsic) {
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
      return &Intrinsics::multiplyHigh;
    case Math_multiplyExact:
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
    case Integer_valueOf:
    case Long_valueOf:
    case Short_valueOf:
    case Character_valueOf:
      return &Intrinsics::valueOf;
    case Float_floatToRawIntBits:
    case Float_intBitsToFloat:
    case Double_doubleToRawLongBits:
    case Double_longBitsToDouble:
      return &Intrinsics::operation<Op::Bitcast>;
    case Object_hashCode:
    case System_identityHashCode:
      return &Intrinsics::hashCode;
    case StringUTF16_getChar:
    case StringUTF16_putChar:
      return &Intrinsics::utf16Access;
    case Preconditions_checkIndexInt:
    case Preconditions_checkIndexLong:
      return &Intrinsics::checkIndex;
    case Object_getClass:
      return &Intrinsics::getClass;
    case Object_clone:
      return &Intrinsics::clone;
    case Reflection_getCallerClass:
      return &Intrinsics::getCallerClass;
    case System_arraycopy:
      return &Intrinsics::arraycopy;
    case MemorySession_checkValidStateRaw:
      return &Intrinsics::checkSession;
    case Thread_currentThread:
      return &Intrinsics::currentThread;
    case Thread_currentCarrierThread:
      return &Intrinsics::currentCarrierThread;
    case Thread_scopedValueCache:
      return &Intrinsics::scopedValueCache;
    case Thread_setCurrentThread:
      return &Intrinsics::setCurrentThread;
    case Thread_setScopedValueCache:
      return &Intrinsics::setScopedValueCache;
    case Continuation_enterSpecial:
      return &Intrinsics::enterContinuation;
    case Continuation_doYield:
      return &Intrinsics::yieldContinuation;
    case Continuation_pin:
    case Continuation_unpin:
      return &Intrinsics::changePinCount;
    case VirtualThread_notifyJvmtiMount:
    case VirtualThread_notifyJvmtiUnmount:
    case VirtualThread_notifyJvmtiDisableSuspend:
    case Thread_onSpinWait:
      return &Intrinsics::nothing;
    case Class_isInstance:
      return &Intrinsics::isInstance;
    case Class_isAssignableFrom:
      return &Intrinsics::isAssignableFrom;
    case Class_getSuperclass:
      return &Intrinsics::getSuperclass;
    case Class_isArray:
      return &Intrinsics::isArray;
    case Class_isPrimitive:
      return &Intrinsics::isPrimitive;
    case Class_isInterface:
      return &Intrinsics::isInterface;
    case ReflectArray_getLength:
      return &Intrinsics::arrayLength;
    case ReflectArray_newArray:
      return &Intrinsics::newArray;
    case Reference_reachabilityFence:
      return &Intrinsics::keepAlive;
    case Reference_refersTo0:
      return &Intrinsics::refersTo;
    case MethodHandleImpl_isCompileConstant:
      return &Intrinsics::isCompileConstant;
    case StringLatin1_compareTo:
      return &Intrinsics::compareBytes;
    case StringLatin1_equals:
      return &Intrinsics::bytesEqual;
    case ArraysSupport_vectorizedMismatch:
      return &Intrinsics::vectorizedMismatch;
    case Unsafe_allocateInstance:
      return &Intrinsics::allocateInstance;
    case Unsafe_loadFence:
      return &Intrinsics::fence<MemoryOrder::Acquire>;
    case Unsafe_storeFence:
      return &Intrinsics::fence<MemoryOrder::Release>;
    case Unsafe_fullFence:
      return &Intrinsics::fence<MemoryOrder::Volatile>;
    default:
      return vm::rowOf(intrinsic).unsafeAccess ? &Intrinsics::unsafeAccess : nullptr;
  }
}

bool Intrinsics::apply(Outcomes& outcomes) {
  const Expand expand = expansionOf(method_.intrinsic);
  if (!(expand != nullptr ? (this->*expand)() : helper())) return false;
  if (builder_.block != nullptr) tested_.push_back({std::exchange(builder_.block, nullptr), result_});
  outcomes.insert(outcomes.end(), tested_.begin(), tested_.end());
  return true;
}

bool Intrinsics::proceedIf(const Condition& condition) {
  const Builder::Fork fork = builder_.fork(condition, kAlmostAlways);
  builder_.block = fork.ifFalse;
  if (fork.ifFalse != nullptr) {
    if (maySpeculate() && fork.ifTrue != nullptr) {
      parser_.deoptimize(Reason::Intrinsic);
    } else {
      parser_.emitCall(CallKind::Direct, method_.identity(), arguments_, tested_);
    }
  }
  builder_.block = fork.ifTrue;
  return fork.ifTrue != nullptr;
}

// A frame state keeps the object alive up to here, or its fields if escape analysis removes it. Nothing resumes from
// that state, so it holds the object alone.
bool Intrinsics::keepAlive() {
  auto* state = graph_.arena.make<FrameState>(&method_, nullptr, 0U, Resume::Never, uint16_t{1});
  state->values = graph_.arena.make<Node*>(arguments_[0]);
  builder_.emit(Op::KeepAlive, Type::Void, {})->state = state;
  return true;
}

bool Intrinsics::valueOf() {
  if (!builder_.isOptimizing()) return false;
  result_ = builder_.box(*method_.holder, arguments_[0], parser_.stateBefore());
  return result_ != nullptr;
}

bool Intrinsics::checkIndex() {
  if (!maySpeculate()) return false;
  require(Cond::Ge, arguments_[1], graph_.constant(arguments_[1]->type, 0));
  require(Cond::Below, arguments_[0], arguments_[1]);
  return yield(arguments_[0]);
}

// The product fits in a long if its high 64 bits are only copies of the sign of the low 64. A constant factor
// bounds the other instead, and such checks can move out of a loop.
bool Intrinsics::multiplyExact() {
  constexpr int kSignShift = 63;
  if (!maySpeculate()) return false;
  Node* low = builder_.binary(Op::Mul, arguments_[0], arguments_[1]);
  for (size_t i = 0; i < 2; ++i) {
    const Node* factor = arguments_[i]->root();
    if (!factor->isConst() || factor->bits() <= 0) continue;
    require(Cond::Ge, arguments_[1 - i], graph_.i64(INT64_MIN / factor->bits()));
    require(Cond::Le, arguments_[1 - i], graph_.i64(INT64_MAX / factor->bits()));
    return yield(low);
  }
  require(Cond::Eq, builder_.binary(Op::MulHigh, arguments_[0], arguments_[1]),
          builder_.binary(Op::Sar, low, graph_.i32(kSignShift)));
  return yield(low);
}

// For BigInteger.implMultiplyToLen(x, xlen, y, ylen, z): the array z if it can hold the product, and otherwise a new
// array. The helper cannot allocate, because it is a leaf.
Node* Intrinsics::productArray() {
  constexpr float kLongEnoughLikelihood = 0.9F;
  Node* length = builder_.binary(Op::Add, arguments_[1], arguments_[3]);
  require(Cond::Ge, length, graph_.i32(0));
  Outcomes arrays;
  std::vector<Block*> lacking;
  for (const bool testsLength : {false, true}) {
    if (builder_.block == nullptr) break;
    const Builder::Fork fork =
        testsLength ? builder_.fork({Cond::Ge, builder_.lengthOf(argument(4)), length}, kLongEnoughLikelihood)
                    : builder_.fork({Cond::Ne, arguments_[4], graph_.null()}, kEvenOdds);
    if (fork.ifFalse != nullptr) lacking.push_back(fork.ifFalse);
    builder_.block = fork.ifTrue;
  }
  if (builder_.block != nullptr) arrays.push_back({builder_.block, arguments_[4]});
  if (!lacking.empty()) {
    builder_.join(lacking);
    Node* type = builder_.classConstant(vm::primitiveArrayClass(vm::Type::Int));
    Node* array = builder_.newArray(type, Access::I32, length, parser_.stateBefore());
    arrays.push_back({builder_.block, array});
  }
  return parser_.joinOutcomes(arrays);
}

// Calls a C function of jit/library/. That function declines by returning kDeclined before it has changed anything, so
// the guard on its result can resume before the call.
bool Intrinsics::helper() {
  const LibraryHelper* helper = findLibraryHelper(method_.intrinsic);
  if (helper == nullptr || !maySpeculate()) return false;
  Arguments passed = arguments_;
  if (helper->receiverField) {
    passed[0] = builder_.load(Access::Ref, Builder::fieldOf(argument(0), helper->receiverField->resolve()));
  } else if (!method_.access.isStatic() && !helper->takesReceiver) {
    passed.erase(passed.begin());
  }
  passed.resize(std::min(passed.size(), LibraryHelper::kMostArguments));
  if (method_.intrinsic == vm::Intrinsic::BigInteger_implMultiplyToLen) passed[4] = productArray();
  Node* result = parser_.callLeaf(helper->function, Type::I64, passed, true);
  require(Cond::Ne, result, graph_.i64(kDeclined));
  if (vm::mayTouchMappedFile(method_.intrinsic)) parser_.checkAccessFault();
  if (method_.returnType == vm::Type::Reference) return yield(passed[helper->returnedArgument]);
  return method_.returnType == vm::Type::Void || yield(builder_.convert(Type::I32, result));
}

bool applyIntrinsic(Parser& parser, vm::Method& method, Arguments& arguments, Outcomes& outcomes) {
  return method.intrinsic != vm::Intrinsic::None && Intrinsics(parser, method, arguments).apply(outcomes);
}

}  // namespace jit
