// The bytecodes that use objects: fields, arrays, allocation and type tests, with the checks that guard them.
#include "jit/frontend/parser.h"
#include "jit/library/runtime_calls.h"
#include "vm/classes/loading.h"
#include "vm/known/known.h"
#include "vm/model/loader.h"
#include "vm/model/thread.h"
#include "vm/runtime/truncated_files.h"

namespace jit {
namespace {

using Code = vm::Op;

}  // namespace

Node* Parser::speculate(const Condition& condition, Reason reason) {
  if (Node* proved = builder_.ifProved(condition)) return proved;
  return builder_.guard(condition, reason, stateBefore());
}

// The exception's class is known, so its handler is chosen while compiling. If that handler never looks at the
// exception, the call that makes it is removed as dead code.
Node* Parser::check(const Condition& condition, const ExceptionMaker& maker, std::initializer_list<Node*> details) {
  const std::optional<bool> known = builder_.decide(condition);
  if (!hasFailed(Reason::Check) || known == true) return speculate(condition, Reason::Check);
  // The rest of the bytecode needs a block even if the check always fails.
  const Builder::Fork fork = known ? builder_.forkWithDeadPath() : builder_.fork(condition, kAlmostAlways);
  builder_.block = fork.ifFalse;
  leaveIfExceptionsAreReported(nullptr);
  const CallKind kind = areThrowsWatched() ? CallKind::Runtime : CallKind::Maker;
  Node* exception =
      builder_.makeCall({.function = maker.function, .kind = kind, .deoptimizesOnThrow = true}, Type::Ref, details);
  exception->state = stateBefore();
  vm::Class* type = vm::KnownClass(maker.type).ifLoaded();
  exception->stamp = {type, type != nullptr, true};
  throwException(builder_.add(exception));
  builder_.block = fork.ifTrue;
  return speculate(condition, Reason::Check);
}

Node* Parser::checkNotNull(Node* object) { return check({Cond::Ne, object, graph_.null()}, kNullPointerMaker); }

Node* Parser::callRuntime(const void* function, Type result, std::span<Node* const> arguments, FrameState* state) {
  return finishCall(builder_.makeCall({.function = function, .kind = CallKind::Runtime}, result, arguments), state);
}

Node* Parser::callLeaf(const void* function, Type result, std::span<Node* const> arguments, bool touchesHeap) {
  return builder_.add(
      builder_.makeCall({.function = function, .kind = CallKind::Leaf, .touchesHeap = touchesHeap}, result, arguments));
}

void Parser::checkAccessFault() {
  Node* hasFault = builder_.load(Access::U8, {graph_.thread(), offsetof(vm::Thread, hasAccessFault), Alias::VmState});
  const Builder::Fork fork = builder_.fork({Cond::Eq, hasFault, graph_.i32(0)}, kAlmostAlways);
  builder_.block = fork.ifFalse;
  callRuntime(entry(vm::raiseAccessFault), Type::Void, {}, stateInCall());
  deoptimize(Reason::Uncounted);  // never reached, since the call throws
  builder_.block = fork.ifTrue;
}

// Returns false if the path has ended in a deoptimisation, so that the interpreter can initialise the class.
bool Parser::ensureInitialized(vm::Class& type) {
  if (type.isInitialized()) return true;
  // The caller of a static method has already initialised the method's class, or is initialising it.
  if (method_.access.isStatic() && method_.holder == &type) return true;
  if (type.state < vm::ClassState::Initializing && !hasFailed(Reason::Unresolved)) {
    deoptimize(Reason::Unresolved);
    return false;
  }
  Node* constant = builder_.classConstant(type);
  // What another thread's initialiser wrote must be read after the state that says it has finished.
  Node* state = builder_.load(
      Access::U8,
      {.base = constant, .offset = offsetof(vm::Class, state), .alias = Alias::VmState, .order = MemoryOrder::Acquire});
  const Builder::Fork fork =
      builder_.fork({Cond::Eq, state, graph_.i32(static_cast<int>(vm::ClassState::Initialized))}, kAlmostAlways);
  builder_.block = fork.ifFalse;
  callRuntime(entry(initializeClass), Type::Void, std::array{constant}, stateBefore());
  builder_.join(std::array{fork.ifTrue, builder_.block});
  if (builder_.isOptimizing()) checkpoint(stateBefore());
  return true;
}

void Parser::parseField(Code op) {
  const vm::Field* field = vm::peekField(method_, bci_);
  if (field == nullptr) return deoptimize(Reason::Unresolved);
  if (op == Code::Putstatic || op == Code::Putfield ? field->isWriteWatched : field->isReadWatched)
    return deoptimize(Reason::Uncounted);
  const bool isStatic = op <= Code::Putstatic;
  if (isStatic && !ensureInitialized(*field->holder)) return;
  const Access access = accessOf(field->type);
  Node* value = op == Code::Putstatic || op == Code::Putfield ? pop(typeOf(access)) : nullptr;
  Node* holder = isStatic ? builder_.constant(field->holder->mirror()) : checkNotNull(popSlot());
  Builder::Address address = Builder::fieldOf(holder, *field);
  if (value != nullptr) {
    if (field->type == vm::Type::Boolean) value = builder_.narrow(field->type, value);
    builder_.store(access, address, builder_.refine(value));
    // Later loads may reuse the stored value only if nothing can change the field. Programs change their own final
    // fields by reflection, and expect to see the change.
    if (field->access.isFinal() && (field->isTrustedFinal() || field->holder->loader->isBoot() ||
                                    field->access.hasAny(vm::AccessFlags::kSynthetic)))
      builder_.noteFinalStore(holder, *field, builder_.isOptimizing() ? builder_.narrow(field->type, value) : value);
    return;
  }
  if (Node* known = builder_.foldField(*field, holder)) return push(known);
  address.isFinalField = !isStatic && isConstantField(*field) && !method_.isConstructor();
  push(builder_.load(access, address, builder_.declaredStamp(*field->holder, field->descriptor->text())));
}

void Parser::checkArrayStore(Node* array, Node* value) {
  if (value->isNull()) return;
  if (!array->stamp.exact) speculateOnClass(array);
  array = builder_.assume(builder_.refine(array), Builder::arrayOf(Access::Ref));
  // An element that was loaded from this very array needs no check.
  const Node* source = value->root();
  if (source->isLoadOf(elementAlias(Access::Ref)) && source->in(0)->root() == array->root()) return;
  vm::Class* known = array->stamp.exact ? array->stamp.klass->component.get() : nullptr;
  Node* component = known != nullptr ? builder_.classConstant(*known) : builder_.elementClassOf(array);
  check({Cond::CastsTo, value, component}, kArrayStoreMaker, {value});
}

void Parser::parseArrayAccess(Code op) {
  if (op == Code::Arraylength) return push(builder_.lengthOf(checkNotNull(popSlot())));
  const bool isStore = op >= Code::Iastore;
  const vm::Type type = vm::kOpcodeTypes[vm::distance(isStore ? Code::Iastore : Code::Iaload, op)];
  const Access access = accessOf(type);
  Node* value = isStore ? pop(typeOf(access)) : nullptr;
  Node* index = popSlot();
  Node* array = builder_.assume(checkNotNull(popSlot()), Builder::arrayOf(access));
  Node* length = builder_.lengthOf(array);
  index = check({Cond::Below, index, length}, kArrayIndexMaker, {index, length});
  const vm::Class* known = array->stamp.klass;
  if (!isStore) {
    if (Node* folded = builder_.foldElement(array, index, access)) return push(folded);
    const Stamp stamp = access == Access::Ref && known != nullptr ? builder_.declaredStamp(known->component) : Stamp{};
    return push(builder_.load(access, Builder::elementOf(array, index, access), stamp));
  }
  if (access == Access::Ref) checkArrayStore(array, value);
  // bastore also stores into boolean arrays, and must then keep only the lowest bit (JVMS 6.5).
  if (type == vm::Type::Byte && known != vm::coreClasses.byteArray) {
    Node* booleans = builder_.classConstant(vm::primitiveArrayClass(vm::Type::Boolean));
    value = builder_.select({Cond::Eq, builder_.classOf(array), booleans}, builder_.narrow(vm::Type::Boolean, value),
                            value);
  }
  builder_.store(access, Builder::elementOf(array, index, access), builder_.refine(value));
}

Node* Parser::allocate(vm::Class& type) {
  builder_.compilation.dependOn(type);
  Node* object = builder_.emit(Op::New, Type::Ref, {});
  object->state = stateBefore();
  object->stamp = {&type, true, true};
  return object;
}

void Parser::parseNew() {
  vm::Class* type = vm::peekClass(method_.version(), at().poolIndex());
  if (type == nullptr) return deoptimize(Reason::Unresolved);
  if (type->access.isAbstract() || type->isInterface() || type == vm::coreClasses.classClass)
    return deoptimize(Reason::Uncounted);
  if (ensureInitialized(*type)) push(allocate(*type));
}

void Parser::parseNewArray(Code op) {
  const vm::Class* component = op == Code::Newarray ? &vm::primitiveClass(at().newArrayType())
                                                    : vm::peekClass(method_.version(), at().poolIndex());
  vm::Class* type = component != nullptr ? component->arrayType.get() : nullptr;
  if (type == nullptr) return deoptimize(Reason::Unresolved);
  Node* length = popSlot();
  check({Cond::Ge, length, graph_.i32(0)}, kNegativeArraySizeMaker, {length});
  push(builder_.newArray(builder_.classConstant(*type), accessOf(component->primitiveType), length, stateBefore()));
}

void Parser::parseMultiArray() {
  vm::Class* type = vm::peekClass(method_.version(), at().poolIndex());
  if (type == nullptr) return deoptimize(Reason::Unresolved);
  const int dimensions = at().dimensions();
  // A matrix with a few rows is allocated inline, where escape analysis can see it. The runtime makes any other.
  constexpr int64_t kMostRows = 8;
  const Node* rows = stack(stackDepth_ - dimensions);
  if (dimensions == 2 && rows->isConst() && rows->bits() > 0 && rows->bits() <= kMostRows) {
    Node* columns = popSlot();
    check({Cond::Ge, columns, graph_.i32(0)}, kNegativeArraySizeMaker, {columns});
    Node* outer = builder_.newArray(builder_.classConstant(*type), Access::Ref, popSlot(), stateBefore());
    for (int i = 0; i < rows->bits(); ++i) {
      Node* row = builder_.newArray(builder_.classConstant(*type->component), accessOf(type->component->elementType()),
                                    columns, stateBefore());
      builder_.store(Access::Ref, Builder::elementOf(outer, graph_.i32(i), Access::Ref), row);
    }
    return push(outer);
  }
  Node* lengths = builder_.newArray(builder_.classConstant(vm::primitiveArrayClass(vm::Type::Int)), Access::I32,
                                    graph_.i32(dimensions), stateBefore());
  for (int i = dimensions; i-- > 0;)
    builder_.store(Access::I32, Builder::elementOf(lengths, graph_.i32(i), Access::I32), popSlot());
  Node* array =
      callRuntime(entry(newMultiArray), Type::Ref, std::array{builder_.classConstant(*type), lengths}, stateBefore());
  array->stamp = {type, true, true};
  push(array);
}

// Quick and probing code record the object's class here. Optimised code gets what was recorded.
Receivers Parser::profileReceivers(Node* object) {
  constexpr float kWeightOfTypeProfile = 8;  // knowing the class saves about this many branches' worth
  Node* refined = builder_.refine(object);
  const Receivers receivers = profile_.receiversAt(bci_, refined->stamp.klass);
  if (receivers.isComplete && receivers.seen.size() == 1 && !receivers.sawNull) return receivers;
  weighProfile(Counter::Types, kWeightOfTypeProfile);
  if (const TypeProfile* types = profile_.typesToFill(bci_))
    builder_.addToProfile(refined->stamp.nonNull ? Op::ProfileReceiver : Op::ProfileClass, types, {refined});
  return receivers;
}

void Parser::speculateOnClass(Node* object) {
  const Receivers receivers = profileReceivers(object);
  if (!receivers.isComplete || receivers.seen.size() != 1 || receivers.sawNull) return;
  speculate({Cond::Ne, object, graph_.null()}, Reason::Receiver);
  speculate({Cond::HasClass, object, builder_.classConstant(*receivers.seen[0].type)}, Reason::Receiver);
}

Outcomes Parser::outcomesOf(const Condition& condition) {
  const Builder::Fork fork = builder_.fork(condition, kEvenOdds);
  Outcomes outcomes;
  if (fork.ifTrue != nullptr) outcomes.push_back({fork.ifTrue, graph_.i32(1)});
  if (fork.ifFalse != nullptr) outcomes.push_back({fork.ifFalse, graph_.i32(0)});
  return outcomes;
}

void Parser::parseTypeTest(Code op) {
  Node* object = stack(stackDepth_ - 1);
  vm::Class* type = vm::peekClass(method_.version(), at().poolIndex());
  if (type == nullptr) {
    // Null passes the test without resolving the class, so the class may never be resolved.
    speculate({Cond::Eq, object, graph_.null()}, Reason::Unresolved);
    stack(stackDepth_ - 1) = op == Code::Checkcast ? graph_.null() : graph_.i32(0);
    return;
  }
  const Condition condition{op == Code::Checkcast ? Cond::CastsTo : Cond::InstanceOf, object,
                            builder_.classConstant(*type)};
  if (!builder_.decide(condition) && !hasNoSubtypes(*type)) speculateOnClass(object);
  if (op == Code::Checkcast) {
    check(condition, kClassCastMaker, {object, condition.b});
    // Later bytecodes must use the refined value. That makes them depend on the test, so they cannot move above it.
    if (builder_.block != nullptr) stack(stackDepth_ - 1) = builder_.refine(object);
    return;
  }
  popSlot();
  const vm::Bytecode next = at().next();
  if ((next.op() != Code::Ifeq && next.op() != Code::Ifne) || !joinNextBranch())
    return continueWith(outcomesOf(condition));
  parseBranch(next.op() == Code::Ifne ? condition : condition.negated());
}

}  // namespace jit
