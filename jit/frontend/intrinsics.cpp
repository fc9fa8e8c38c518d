// Which expansion each intrinsic has, and what the expansions share.
#include "jit/frontend/intrinsics.h"

#include "jit/frontend/vector_api.h"
#include "jit/library/runtime_calls.h"

namespace jit {

template <MemoryOrder Order>
bool Intrinsics::fence() {
  builder_.emit(Op::Fence, Type::Void, {})->ordering().order = Order;
  return true;
}

Intrinsics::Expand Intrinsics::expansionOf(vm::Intrinsic intrinsic) {
  using enum vm::Intrinsic;
  switch (intrinsic) {
    case Integer_valueOf:
    case Long_valueOf:
    case Short_valueOf:
    case Character_valueOf:
      return &Intrinsics::valueOf;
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
    case AccessController_ensureMaterialized:
    case Thread_ensureMaterialized:
      return &Intrinsics::materialize;
    case Reference_refersTo0:
      return &Intrinsics::refersTo;
    case MethodHandleImpl_profileBoolean:
      return &Intrinsics::profileBoolean;
    case MethodHandleImpl_isCompileConstant:
      return &Intrinsics::isCompileConstant;
    case StringLatin1_compareTo:
      return &Intrinsics::compareBytes;
    case StringUTF16_compareValues:
      return &Intrinsics::compareChars;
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
      return vm::rowOf(intrinsic).unsafeAccess ? &Intrinsics::unsafeAccess : expansionOfArithmetic(intrinsic);
  }
}

bool Intrinsics::apply(Outcomes& outcomes) {
  const Expand expand = expansionOf(method_.intrinsic);
  if (!(expand != nullptr ? (this->*expand)() : helper())) return false;
  if (builder_.block != nullptr) tested_.push_back({std::exchange(builder_.block, nullptr), result_});
  if (!unusual_.empty()) callForUnusualArguments();
  outcomes.insert(outcomes.end(), tested_.begin(), tested_.end());
  return true;
}

bool Intrinsics::proceedIf(const Condition& condition) {
  if (maySpeculate() && builder_.decide(condition) != false) {
    parser_.speculate(condition, Reason::Intrinsic);
    return true;
  }
  const Builder::Fork fork = builder_.fork(condition, kAlmostAlways);
  if (fork.ifFalse != nullptr) unusual_.push_back(fork.ifFalse);
  builder_.block = fork.ifTrue;
  return fork.ifTrue != nullptr;
}

void Intrinsics::callForUnusualArguments() {
  builder_.join(unusual_);
  if (method_.intrinsic != vm::Intrinsic::System_arraycopy)
    return parser_.emitCall(CallKind::Direct, method_.identity(), arguments_, tested_);
  parser_.callRuntime(entry(copyArray), Type::Void, arguments_, parser_.stateInCall());
  tested_.push_back({std::exchange(builder_.block, nullptr), nullptr});
}

// The JDK passes an object here in order to keep it in the frame, where a walk of the stack looks for it.
bool Intrinsics::materialize() {
  builder_.emit(Op::Blackhole, Type::Void, {arguments_[0]});
  return true;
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

bool applyIntrinsic(Parser& parser, vm::Method& method, Arguments& arguments, Outcomes& outcomes) {
  if (VectorApi::declares(method)) return VectorApi(parser, method, arguments).apply(outcomes);
  return method.intrinsic != vm::Intrinsic::None && Intrinsics(parser, method, arguments).apply(outcomes);
}

}  // namespace jit
