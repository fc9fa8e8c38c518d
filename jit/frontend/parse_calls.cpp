// Dispatch, method handles and inlining.
#include "jit/frontend/hierarchy.h"
#include "jit/frontend/parser.h"
#include "vm/classes/loading.h"
#include "vm/code/code_cache.h"
#include "vm/interpreter/interpreter.h"
#include "vm/known/known.h"
#include "vm/known/tables/intrinsics.h"
#include "vm/linking/method_handles.h"
#include "vm/model/loader.h"
#include "vm/runtime/announcements.h"

namespace jit {
namespace {

using Code = vm::Op;

// In bytes of bytecode.
constexpr int kTrivialSize = 8;
constexpr int kSmallSize = 35;
constexpr int kHotSize = 325;
constexpr int kMostDepth = 20;
constexpr int kMostForcedDepth = 60;
// Past these sizes of the graph, only ever smaller methods are inlined.
constexpr uint32_t kNodeBudget = 2500;
constexpr uint32_t kHardNodeBudget = 8000;
// A callee that has become this much machine code on its own gains little from inlining.
constexpr uint32_t kLargeCodeBytes = 2500;

bool isStraightLine(const vm::Method& method) {
  for (vm::Bytecode at(method.code(), 0); !at.atEnd(); at = at.next()) {
    if (at.info().flow != vm::Flow::Next && !at.next().atEnd()) return false;
  }
  return method.handlerCount == 0 && !method.access.isSynchronized();
}

uint32_t optimizedSizeOf(const vm::Method& method) {
  const vm::CompiledMethod* code = vm::code_cache::find(reinterpret_cast<uintptr_t>(method.compiledEntry));
  return code != nullptr && code->tier == Tier::Optimized ? code->instructionBytes : 0;
}

// Code that can never run may call a constant handle with another handle's arguments.
bool fitsCall(const vm::Method& target, const Arguments& arguments, vm::Type result) {
  std::vector<Type> parameters(target.access.isStatic() ? 0 : 1, Type::Ref);
  for (const std::string_view parameter : vm::Parameters(target.descriptor->text()))
    parameters.push_back(typeOf(vm::typeOf(parameter)));
  return typeOf(target.returnType) == typeOf(result) &&
         std::ranges::equal(parameters, arguments, {}, {}, [](const Node* each) { return each->type; });
}

// What the linker calls, if that is a constant. In code that can never run, the constant may be of any class.
vm::Method* constantTargetOf(vm::Ref<vm::Object> known, bool isBasic) {
  if (!known || !(isBasic ? vm::known::MethodHandle::klass : vm::known::MemberName::klass).isInstance(known))
    return nullptr;
  return isBasic ? &vm::basicEntryOf(known) : vm::known::MemberName::vmMethod.get(known);
}

}  // namespace

bool Parser::shouldInline(vm::Method& method, const Arguments& arguments) {
  const int size = method.codeLength;
  if (method.dontInline || depth_ >= kMostForcedDepth || !isCompilable(method, builder_.compilation.options))
    return false;
  if (!builder_.isOptimizing())
    return size <= kSmallSize / (depth_ + 1) + 5 && depth_ < 4 && isStraightLine(method) &&
           !method.isCompiledLambdaForm;
  if (graph_.nodeCount() > kHardNodeBudget * 4) return false;
  int recursions = 0;
  int ownDepth = 0;
  for (Parser* scope = this; scope != nullptr; scope = scope->caller_) {
    if (&scope->method_ == &method) ++recursions;
    if (!scope->method_.forceInline && !scope->method_.isHidden) ++ownDepth;
  }
  if (!method.forceInline) {
    const float frequency = builder_.block->frequency;
    // An object that is made here and passed on can be eliminated only if the callee is inlined.
    const bool passesNew =
        std::any_of(arguments.begin(), arguments.end(), [](Node* each) { return each->root()->is(Op::New); });
    int limit =
        frequency >= 0.2F ? kHotSize : (frequency >= 0.02F ? kSmallSize * (passesNew ? 3 : 1) : kTrivialSize * 2);
    if (graph_.nodeCount() > kNodeBudget && frequency < 5) limit = std::min(limit, kSmallSize);
    if (graph_.nodeCount() > kHardNodeBudget || ownDepth >= kMostDepth) limit = kTrivialSize;
    if (size > limit || recursions > 1) return false;
    if (size > kTrivialSize && optimizedSizeOf(method) > kLargeCodeBytes * (passesNew ? 2 : 1)) return false;
    if (size > kTrivialSize && method.isConstructor() && method.holder->isSubtypeOf(*vm::coreClasses.throwable) &&
        frequency < 0.2F)
      return false;
  }
  const MethodShape& shape = builder_.shapeOf(method);
  return shape.flow().hasStructuredLocking() && !shape.isIrreducible() &&
         interpreterBytes_ + shape.interpreterBytes() <= vm::kDeoptimizationReserve;
}

void Parser::inlineCall(vm::Method& method, const Arguments& arguments, Outcomes& outcomes) {
  builder_.compilation.inlinedBytecodes += method.codeLength;
  Parser callee(builder_, method, this);
  callee.parseMethod(arguments);
  graph_.origin = callee.callerOrigin_;
  builder_.block = nullptr;
  if (builder_.compilation.hasStopped()) return;
  if (!callee.throws_.empty()) {
    Node* exception = joinOutcomes(callee.throws_);
    // Only what the state says of locals and locks matters: nothing resumes here but a throw.
    if (builder_.isOptimizing()) checkpoint(callee.callerState_);
    throwException(exception);
  }
  for (const Outcome& outcome : callee.returns_) {
    // The callee's last state may show a lock that is gone, or a handler that no longer applies.
    builder_.block = outcome.block;
    if (builder_.isOptimizing() && (method.access.isSynchronized() || method.handlerCount != 0))
      checkpoint(callee.callerState_);
    outcomes.push_back({std::exchange(builder_.block, nullptr), outcome.value});
  }
}

void Parser::emitCall(CallKind kind, vm::Method& method, const Arguments& arguments, Outcomes& outcomes) {
  builder_.compilation.dependOn(*method.holder);
  Node* call = builder_.makeCall({.method = &method, .kind = kind}, typeOf(method.returnType), arguments);
  if (call->type == Type::Ref)
    call->stamp = builder_.declaredStamp(*method.holder, vm::returnDescriptor(method.descriptor->text()));
  finishCall(call, stateInCall());
  outcomes.push_back({std::exchange(builder_.block, nullptr), call->type != Type::Void ? call : nullptr});
}

Node* callNativeLeaf(Builder& builder, vm::Method& method, const Arguments& arguments) {
  const Callee callee{
      .function = method.leaf.get(), .kind = CallKind::Leaf, .touchesHeap = !vm::isPure(method.intrinsic)};
  Node* call = builder.add(builder.makeCall(callee, typeOf(method.returnType), arguments));
  // C leaves the bits above a small result unspecified.
  if (call->type == Type::Void) return nullptr;
  return method.returnType == vm::Type::Boolean ? builder.extend(Access::U8, call)
                                                : builder.narrow(method.returnType, call);
}

bool Parser::replaceCall(vm::Method& method, Arguments& arguments, Outcomes& outcomes) {
  if (!vm::watchesJdkMethods() && applyIntrinsic(*this, method, arguments, outcomes)) return true;
  if (method.entry != vm::MethodEntry::Leaf || arguments.size() > 6) return false;
  Node* result = callNativeLeaf(builder_, method, arguments);
  if (vm::mayTouchMappedFile(method.intrinsic)) checkAccessFault();
  outcomes.push_back({std::exchange(builder_.block, nullptr), result});
  return true;
}

// Object's constructor registers an object that has a finalizer, and is not worth calling for any other.
void Parser::constructObject(vm::Method& constructor, const Arguments& arguments, Outcomes& outcomes) {
  const Stamp stamp = builder_.refine(arguments[0])->stamp;
  Node* hasFinalizer = stamp.exact ? graph_.i32(stamp.klass->hasFinalizer ? 1 : 0)
                                   : builder_.loadMetadata(builder_.classOf(arguments[0]),
                                                           offsetof(vm::Class, hasFinalizer), Access::U8);
  const Builder::Fork fork = builder_.fork({Cond::Eq, hasFinalizer, graph_.i32(0)}, 0.999F);
  if (fork.ifTrue != nullptr) outcomes.push_back({fork.ifTrue, nullptr});
  builder_.block = fork.ifFalse;
  if (fork.ifFalse != nullptr) emitCall(CallKind::Direct, constructor, arguments, outcomes);
}

void Parser::invokeDirect(vm::Method& method, Arguments& arguments, Outcomes& outcomes) {
  if (method.isLinker()) return invokeLinker(method, arguments, outcomes);
  if (&method == vm::coreClasses.objectConstructor) return constructObject(method, arguments, outcomes);
  // To a profiler, what is done in the method's place is the method.
  Origin* callOrigin = graph_.origin;
  if (callOrigin != nullptr) graph_.origin = graph_.arena.make<Origin>(&method, 0U, callOrigin, 0U);
  const bool isReplaced = replaceCall(method, arguments, outcomes);
  graph_.origin = callOrigin;
  if (isReplaced) return;
  if (shouldInline(method, arguments)) return inlineCall(method, arguments, outcomes);
  emitCall(CallKind::Direct, method, arguments, outcomes);
}

void Parser::invokeLinker(vm::Method& linker, Arguments& arguments, Outcomes& outcomes) {
  const vm::MethodEntry kind = linker.entry;
  const bool isBasic = kind == vm::MethodEntry::InvokeBasic;
  Arguments passed(arguments.begin(), arguments.end() - (isBasic ? 0 : 1));
  vm::Method* target = constantTargetOf(builder_.objectOf(isBasic ? arguments.front() : arguments.back()), isBasic);
  if (target != nullptr && !fitsCall(*target, passed, linker.returnType)) target = nullptr;
  const bool isPlainJump =
      kind < vm::MethodEntry::LinkToVirtual && (!isBasic || vm::known::LambdaForm::klass.ifLoaded() != nullptr);
  if (target == nullptr && !isPlainJump) return emitCall(CallKind::Direct, linker, arguments, outcomes);
  if (kind != vm::MethodEntry::LinkToStatic) checkNotNull(arguments[0]);
  if (target != nullptr) {
    return kind >= vm::MethodEntry::LinkToVirtual ? invokeDispatched(*target, passed, nullptr, outcomes)
                                                  : invokeDirect(*target, passed, outcomes);
  }
  Node* member = arguments.back();
  if (isBasic) {
    Node* form =
        builder_.load(Access::Ref, {builder_.refine(arguments[0]), vm::known::MethodHandle::form.offset(), Alias::Any});
    member = builder_.load(Access::Ref, {form, vm::known::LambdaForm::vmentry.offset(), Alias::Any});
  }
  passed.push_back(builder_.load(Access::I32, {member, vm::known::MemberName::vmMethod.offset(), Alias::Any}));
  emitCall(CallKind::Indirect, linker, passed, outcomes);
}

vm::Method* Parser::findOnlyTarget(vm::Method& method, vm::Class& type) {
  if (!builder_.isOptimizing() || type.isInterface() || !type.isSubtypeOf(*method.holder)) return nullptr;
  if (type.isArray()) return vm::selectMethod(type, method);
  for (const HierarchyAssumption& each : builder_.compilation.hierarchyAssumptions) {
    if (each.type == &type && each.declared == &method) return each.target;
  }
  vm::Method* target = onlyTargetUnder(type, method);
  if (target == nullptr) return nullptr;
  builder_.compilation.dependOn(type);
  builder_.compilation.hierarchyAssumptions.push_back({&type, &method, target});
  return target;
}

// `named` is the class through which the bytecode names the method, if it is loaded; a linker has none.
void Parser::invokeDispatched(vm::Method& method, Arguments& arguments, vm::Class* named, Outcomes& outcomes) {
  if (method.tableIndex == vm::Method::kNoTableIndex) return invokeDirect(method, arguments, outcomes);
  Node* receiver = arguments[0];
  const Stamp stamp = builder_.refine(receiver)->stamp;
  vm::Class* bound = named != nullptr && !named->isInterface() ? named : method.holder.get();
  if (stamp.klass != nullptr && !stamp.klass->isInterface() && stamp.klass->isSubtypeOf(*bound)) bound = stamp.klass;
  if (vm::Method* target =
          stamp.exact && bound == stamp.klass ? vm::selectMethod(*bound, method) : findOnlyTarget(method, *bound)) {
    return invokeDirect(*target, arguments, outcomes);
  }

  Receivers receivers = named != nullptr ? profileReceivers(receiver) : Receivers{};
  const size_t seen =
      std::erase_if(receivers.seen, [&](const Receiver& each) { return !each.type->isSubtypeOf(*method.holder); }) +
      receivers.seen.size();
  receivers.isComplete &= seen == receivers.seen.size();
  float remaining = 1;
  for (const Receiver& each : receivers.seen) {
    const bool isLast = &each == &receivers.seen.back();
    if (!receivers.isComplete && (each.share < remaining * 0.45F || each.share < 0.1F)) break;
    const Condition condition{Cond::HasClass, receiver, builder_.classConstant(*each.type)};
    Builder::Fork fork{builder_.block, nullptr};
    if (isLast && receivers.isComplete) {
      speculate(condition, Reason::Receiver);
    } else {
      fork = builder_.fork(condition, std::min(each.share / remaining, 0.999F));
    }
    remaining = std::max(remaining - each.share, 0.001F);
    if (fork.ifTrue != nullptr) {
      builder_.block = fork.ifTrue;
      invokeDirect(*vm::selectMethod(*each.type, method), arguments, outcomes);
    }
    builder_.block = fork.ifFalse;
    if (builder_.block == nullptr || builder_.compilation.hasStopped()) return;
  }
  emitCall(method.holder->isInterface() ? CallKind::Interface : CallKind::Virtual, method, arguments, outcomes);
}

void Parser::parseInvoke(Code op) {
  const std::optional<vm::CallTarget> target = vm::peekCall(method_, bci_);
  if (!target) return deoptimize(Reason::Unresolved);
  vm::Method& method = *target->method;
  if (op == Code::Invokestatic && !method.isLinker() && !ensureInitialized(*method.holder)) return;

  const int first = stackDepth_ - method.argumentSlots + (target->appendix != nullptr ? 1 : 0);
  Arguments arguments;
  arguments.reserve(method.argumentSlots);
  for (int i = first; i < stackDepth_; i += isTwoSlots(stack(i)->type) ? 2 : 1) arguments.push_back(stack(i));
  if (target->appendix != nullptr) arguments.push_back(builder_.constant(target->appendix->load()));
  stackDepth_ = first;
  if (op != Code::Invokestatic && op != Code::Invokedynamic) checkNotNull(arguments[0]);
  if (target->checkedInterface != nullptr) {
    // With a profile, the class is worth guarding first, which proves the interface.
    if (builder_.isOptimizing()) speculateOnClass(arguments[0]);
    speculate({Cond::InstanceOf, arguments[0], builder_.classConstant(*target->checkedInterface)}, Reason::Uncounted);
  }
  Outcomes outcomes;
  if (target->dispatch == vm::CallTarget::Dispatch::Direct) {
    invokeDirect(method, arguments, outcomes);
  } else {
    vm::Class* named = builder_.isOptimizing()
                           ? vm::peekClass(*method_.holder, method_.pool().memberClassIndex(at().poolIndex()))
                           : nullptr;
    invokeDispatched(method, arguments, named != nullptr ? named : method.holder.get(), outcomes);
  }
  continueWith(outcomes);
}

}  // namespace jit
