// Calls: finding the target of a virtual call or a method handle.
//
// A virtual call becomes a direct one if the receiver's exact class is known, if class hierarchy analysis finds only
// one target, or behind a test for a class that the profile has seen. A direct call is then replaced by an intrinsic,
// inlined, or emitted as a call.
#include "jit/frontend/hierarchy.h"
#include "jit/frontend/parser.h"
#include "jit/library/runtime_calls.h"
#include "vm/classes/loading.h"
#include "vm/interpreter/interpreter.h"
#include "vm/known/known.h"
#include "vm/known/tables/intrinsics.h"
#include "vm/linking/method_handles.h"
#include "vm/model/loader.h"
#include "vm/runtime/execution_events.h"

namespace jit {
namespace {

using Code = vm::Op;

// Where the profile is incomplete, a target is tested for only if it has these shares.
constexpr float kLeastShareOfAllReceivers = 0.05F;
constexpr float kLeastShareOfUntestedReceivers = 0.35F;
constexpr size_t kMostTestedTargets = 4;
// A few more comparisons still cost less than a dispatch, if each leads to so little code that it will be inlined.
constexpr size_t kMostTestedShortTargets = 8;
constexpr int kShortTarget = 24;

constexpr size_t kMostLeafArguments = 6;  // compiled code passes C arguments only in registers

// On a path that can never run, such as behind a type check that must fail, a constant method handle may be called with
// arguments that were meant for another. Inlining its target there would make ill-typed IR.
bool fitsCall(const vm::Method& target, const Arguments& arguments, vm::Type result) {
  std::vector<Type> parameters(target.access.isStatic() ? 0 : 1, Type::Ref);
  for (const std::string_view parameter : vm::Parameters(target.descriptor->text()))
    parameters.push_back(typeOf(vm::typeOf(parameter)));
  return typeOf(target.returnType) == typeOf(result) &&
         std::ranges::equal(parameters, arguments, {}, {}, [](const Node* each) { return each->type; });
}

// The field in which a linker finds the method to call.
vm::KnownField<vm::Method*> targetFieldOf(vm::MethodEntry kind) {
  return kind == vm::MethodEntry::LinkToNative ? vm::known::NativeEntryPoint::method : vm::known::MemberName::vmMethod;
}

// A linker is a native method of MethodHandle, such as invokeBasic or linkToStatic, that calls the method which one of
// its arguments names. This gives that method if the argument is a constant. On a path that can never run, the constant
// may be of any class.
vm::Method* constantTargetOf(vm::Ref<vm::Object> known, vm::MethodEntry kind) {
  if (!known) return nullptr;
  if (kind == vm::MethodEntry::InvokeBasic)
    return vm::known::MethodHandle::klass.isInstance(known) ? &vm::basicEntryOf(known) : nullptr;
  return targetFieldOf(kind).holder().isInstance(known) ? targetFieldOf(kind).get(known) : nullptr;
}

uint32_t selectAddedMethod(uint32_t receiver, uint32_t added) {
  return vm::lowAddress(
      &vm::selectMethodByName(*vm::fromLowAddress<vm::Class>(receiver), *vm::fromLowAddress<vm::Method>(added)));
}

}  // namespace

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
  if (call->type == Type::Void) return nullptr;
  // C leaves the bits above a small result unspecified.
  return method.returnType == vm::Type::Boolean ? builder.extend(Access::U8, call)
                                                : builder.narrow(method.returnType, call);
}

// A benchmark passes a result to a blackhole so that it must be computed, at no further cost.
static bool isBlackhole(const vm::Method& method, const Commands& commands) {
  const bool isEmpty = method.codeLength == 1 && method.access.isStatic() && !method.access.isSynchronized();
  return isEmpty && commands.has(Command::Blackhole, method);
}

bool Parser::replaceCall(vm::Method& method, Arguments& arguments, Outcomes& outcomes) {
  if (isBlackhole(method, builder_.compilation.options.commands)) {
    for (Node* argument : arguments) builder_.emit(Op::Blackhole, Type::Void, {argument});
    outcomes.push_back({std::exchange(builder_.block, nullptr), nullptr});
    return true;
  }
  if (!vm::watchesJdkMethods() && applyIntrinsic(*this, method, arguments, outcomes)) return true;
  if (method.entry != vm::MethodEntry::Leaf || arguments.size() > kMostLeafArguments) return false;
  Node* result = callNativeLeaf(builder_, method, arguments);
  if (vm::mayTouchMappedFile(method.intrinsic)) checkAccessFault();
  outcomes.push_back({std::exchange(builder_.block, nullptr), result});
  return true;
}

// Object's constructor does nothing but register an object that has a finalizer, so it is called only for those.
void Parser::constructObject(vm::Method& constructor, const Arguments& arguments, Outcomes& outcomes) {
  if (constructor.isObsolete) return emitCall(CallKind::Direct, constructor, arguments, outcomes);
  builder_.compilation.dependOnBody(constructor);
  const Stamp stamp = builder_.refine(arguments[0])->stamp;
  Node* hasFinalizer = stamp.exact ? graph_.i32(stamp.klass->hasFinalizer ? 1 : 0)
                                   : builder_.loadMetadata(builder_.classOf(arguments[0]),
                                                           offsetof(vm::Class, hasFinalizer), Access::U8);
  const Builder::Fork fork = builder_.fork({Cond::Eq, hasFinalizer, graph_.i32(0)}, kAlmostAlways);
  if (fork.ifTrue != nullptr) outcomes.push_back({fork.ifTrue, nullptr});
  builder_.block = fork.ifFalse;
  if (fork.ifFalse != nullptr) emitCall(CallKind::Direct, constructor, arguments, outcomes);
}

// A call names the method's identity, and so outlasts a redefinition. Code that stands for the body does not.
void Parser::invokeDirect(vm::Method& identity, Arguments& arguments, Outcomes& outcomes) {
  if (identity.isLinker()) return invokeLinker(identity, arguments, outcomes);
  if (&identity == vm::coreClasses.objectConstructor) return constructObject(identity, arguments, outcomes);
  if (identity.entry == vm::MethodEntry::Removed) return emitCall(CallKind::Direct, identity, arguments, outcomes);
  vm::Method& method = identity.current();
  if (method.hasBreakpoints) {
    // The dependency has the caller compiled again, with the callee inlined, once the breakpoints are gone.
    builder_.compilation.dependOnBody(method);
    return emitCall(CallKind::Direct, identity, arguments, outcomes);
  }
  // A profiler should charge an intrinsic's code to the method that it replaces.
  Origin* callOrigin = graph_.origin;
  if (callOrigin != nullptr) graph_.origin = graph_.arena.make<Origin>(&method, 0U, callOrigin, 0U);
  const bool isReplaced = replaceCall(method, arguments, outcomes);
  graph_.origin = callOrigin;
  if (isReplaced) return builder_.compilation.dependOnBody(method);
  tryInlining(method, arguments, outcomes);
  if (builder_.block != nullptr) emitCall(CallKind::Direct, identity, arguments, outcomes);
}

void Parser::invokeLinker(vm::Method& linker, Arguments& arguments, Outcomes& outcomes) {
  const vm::MethodEntry kind = linker.entry;
  const bool isBasic = kind == vm::MethodEntry::InvokeBasic;
  Arguments passed(arguments.begin(), arguments.end() - (isBasic ? 0 : 1));
  vm::Method* target = constantTargetOf(builder_.objectOf(isBasic ? arguments.front() : arguments.back()), kind);
  if (target != nullptr && !fitsCall(*target, passed, linker.returnType)) target = nullptr;
  const bool isPlainJump = kind < vm::MethodEntry::LinkToVirtual &&
                           targetFieldOf(kind).holder().ifLoaded() != nullptr &&
                           (!isBasic || vm::known::LambdaForm::klass.ifLoaded() != nullptr);
  if (target == nullptr && !isPlainJump) return emitCall(CallKind::Direct, linker, arguments, outcomes);
  if (kind != vm::MethodEntry::LinkToStatic && kind != vm::MethodEntry::LinkToNative) checkNotNull(arguments[0]);
  if (target != nullptr) {
    return kind >= vm::MethodEntry::LinkToVirtual ? invokeDispatched(*target, passed, nullptr, outcomes)
                                                  : invokeDirect(*target, passed, outcomes);
  }
  // The target is not a constant, so load it from the MemberName and call it without a frame for the linker.
  Node* member = arguments.back();
  if (isBasic) {
    Node* form =
        builder_.load(Access::Ref, {builder_.refine(arguments[0]), vm::known::MethodHandle::form.offset(), Alias::Any});
    member = builder_.load(Access::Ref, {form, vm::known::LambdaForm::vmentry.offset(), Alias::Any});
  }
  passed.push_back(builder_.load(Access::I32, {member, targetFieldOf(kind).offset(), Alias::Any}));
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

void Parser::invokeByName(vm::Method& added, Arguments arguments, Outcomes& outcomes) {
  const std::array inputs{builder_.classOf(arguments[0]), graph_.i32(static_cast<int32_t>(vm::lowAddress(&added)))};
  arguments.push_back(callLeaf(entry(selectAddedMethod), Type::I32, inputs, true));
  emitCall(CallKind::Indirect, added, arguments, outcomes);
}

// Commonest first.
std::vector<Parser::Target> Parser::targetsOf(const Receivers& receivers, vm::Method& method) {
  std::vector<Target> targets;
  for (const Receiver& receiver : receivers.seen) {
    vm::Method* selected = vm::selectMethod(*receiver.type, method);
    auto target = std::ranges::find(targets, selected, &Target::method);
    if (target == targets.end()) target = targets.insert(target, {selected, {}, 0});
    target->receivers.push_back(receiver);
    target->share += receiver.share;
  }
  std::ranges::stable_sort(targets, std::greater(), &Target::share);
  return targets;
}

// `remaining` is the share of all receivers that come this far. If the target `isCertain`, the last test is a guard.
Block* Parser::testForTarget(const Target& target, vm::Method& method, Node* receiver, float remaining,
                             bool isCertain) {
  std::vector<std::pair<Condition, float>> tests;
  vm::Class& holder = *target.method->holder;
  if (target.receivers.size() > 1 && findOnlyTarget(method, holder) == target.method) {
    tests.emplace_back(Condition{Cond::InstanceOf, receiver, builder_.classConstant(holder)}, target.share);
  } else {
    for (const Receiver& each : target.receivers)
      tests.emplace_back(Condition{Cond::HasClass, receiver, builder_.classConstant(*each.type)}, each.share);
  }
  std::vector<Block*> found;
  for (const auto& [condition, share] : tests) {
    if (builder_.block == nullptr) break;
    Builder::Fork fork{builder_.block, nullptr};
    if (isCertain && &share == &tests.back().second) {
      speculate(condition, Reason::Receiver);
    } else {
      fork = builder_.fork(condition, std::min(share / remaining, kAlmostAlways));
    }
    remaining = std::max(remaining - share, kAlmostNever);
    if (fork.ifTrue != nullptr) found.push_back(fork.ifTrue);
    builder_.block = fork.ifFalse;
  }
  if (found.empty()) return nullptr;
  Block* others = builder_.block;
  builder_.join(found);
  if (found.size() > 1) {
    checkpoint(stateBefore());
    builder_.refineTo(receiver, builder_.declaredStamp(&holder));
  }
  return std::exchange(builder_.block, others);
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
  if (std::erase_if(receivers.seen, [&](const Receiver& each) { return !each.type->isSubtypeOf(*method.holder); }) != 0)
    receivers.isComplete = false;
  const std::vector<Target> targets = targetsOf(receivers, method);
  const bool areShort =
      std::ranges::all_of(targets, [](const Target& each) { return each.method->codeLength <= kShortTarget; });
  const size_t mostTests = areShort ? kMostTestedShortTargets : kMostTestedTargets;
  const bool testsAll = receivers.isComplete && targets.size() <= mostTests;
  float remaining = 1;  // the share of the receivers that no test has caught yet
  for (const Target& each : std::span(targets).first(std::min(targets.size(), mostTests))) {
    const bool isRare =
        each.share < remaining * kLeastShareOfUntestedReceivers || each.share < kLeastShareOfAllReceivers;
    if (isRare && !testsAll) break;
    Block* found = testForTarget(each, method, receiver, remaining, testsAll && &each == &targets.back());
    remaining = std::max(remaining - each.share, kAlmostNever);
    Block* others = std::exchange(builder_.block, found);
    if (found != nullptr) invokeDirect(*each.method, arguments, outcomes);
    builder_.block = others;
    if (others == nullptr || builder_.compilation.hasStopped()) return;
  }
  if (method.tableIndex == vm::Method::kSelectedByName) return invokeByName(method, arguments, outcomes);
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
    // If the profile has one class, guard on that first: it is cheaper, and proves the interface too.
    if (builder_.isOptimizing()) speculateOnClass(arguments[0]);
    speculate({Cond::InstanceOf, arguments[0], builder_.classConstant(*target->checkedInterface)}, Reason::Uncounted);
  }
  Outcomes outcomes;
  if (target->dispatch == vm::CallTarget::Dispatch::Direct) {
    invokeDirect(method, arguments, outcomes);
  } else {
    vm::Class* named = builder_.isOptimizing()
                           ? vm::peekClass(method_.version(), method_.pool().memberClassIndex(at().poolIndex()))
                           : nullptr;
    invokeDispatched(method, arguments, named != nullptr ? named : method.holder.get(), outcomes);
  }
  continueWith(outcomes);
}

}  // namespace jit
