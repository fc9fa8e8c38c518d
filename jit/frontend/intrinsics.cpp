// Methods of the JDK that become a few nodes. Each either gives exactly the method's result or declines; one that
// speculates on its arguments declines wherever that has failed.
#include <unordered_map>

#include "gc/heap.h"
#include "jit/frontend/parser.h"
#include "jit/library/helpers.h"
#include "jit/runtime/entry_points.h"
#include "vm/classes/loader.h"
#include "vm/classes/loading.h"
#include "vm/jdk/mirrors.h"
#include "vm/runtime/stack_walker.h"
#include "vm/runtime/thread.h"

namespace jit {

class Intrinsics {
 public:
  Intrinsics(Parser& parser, vm::Method& method, Arguments& arguments)
      : parser_(parser), builder_(parser.builder_), graph_(parser.graph_), method_(method), arguments_(arguments) {}

  bool apply(Outcomes& outcomes);

 private:
  using Expand = bool (Intrinsics::*)();
  struct Entry {
    std::string_view holder;
    Expand expand;
    Op op;
    int64_t value;
  };
  static const std::unordered_multimap<const vm::Symbol*, Entry>& table();

  bool yield(Node* value) {
    result_ = value;
    return true;
  }
  bool yieldTest(const Condition& condition) {
    tested_ = parser_.outcomesOf(condition);
    return true;
  }
  [[nodiscard]] Node* argument(size_t index) const { return builder_.refine(arguments_[index]); }
  [[nodiscard]] bool maySpeculate() const { return !parser_.hasFailed(Reason::Intrinsic); }
  Node* require(Cond cond, Node* a, Node* b) { return parser_.speculate({cond, a, b}, Reason::Intrinsic); }
  Node* notNull(size_t index) { return require(Cond::Ne, arguments_[index], graph_.null()); }
  Node* byteArray(size_t index) { return builder_.assume(notNull(index), vm::coreClasses.byteArray); }
  Node* typeOfMirror(Node* mirror);
  Node* mirrorOf(Node* type);
  Node* copy(Node* source, Node* from, Node* target, Node* to, Node* count, Access access);
  Node* mismatch(Node* a, Node* aOffset, Node* b, Node* bOffset, Node* bytes);

  Node* productArray();

  bool operation();
  bool multiplyHigh() { return yield(builder_.binary(Op::MulHigh, arguments_[0], arguments_[1])); }
  bool nothing() { return true; }
  bool fence() { return builder_.emit(Op::Fence, Type::Void, {}, entry_->value) != nullptr; }
  bool keepAlive();
  bool currentThread();
  bool isCompileConstant() {
    return builder_.isOptimizing() && yield(graph_.i32(arguments_[0]->root()->isConst() ? 1 : 0));
  }
  bool getClass() { return yield(mirrorOf(builder_.classOf(argument(0)))); }
  bool getCallerClass();
  bool square() {
    return arguments_[1] == graph_.f64(2) && yield(builder_.binary(Op::Mul, arguments_[0], arguments_[0]));
  }
  bool valueOf();
  bool hashCode();
  bool cloneInstance();
  bool clone();
  bool isInstance() { return yieldTest({Cond::InstanceOf, arguments_[1], typeOfMirror(argument(0))}); }
  bool isAssignableFrom() {
    return maySpeculate() && yieldTest({Cond::Subclass, typeOfMirror(notNull(1)), typeOfMirror(argument(0))});
  }
  bool classProperty();
  bool getSuperclass();
  bool newArray();
  bool allocateInstance();
  bool arraycopy();
  bool checkIndex();
  bool refersTo();
  bool utf16Access();
  bool bytesEqual();
  bool compareBytes();
  bool multiplyExact();
  bool vectorizedMismatch();
  bool helper();
  bool unsafeAccess();

  Parser& parser_;
  Builder& builder_;
  Graph& graph_;
  vm::Method& method_;
  Arguments& arguments_;
  const Entry* entry_ = nullptr;
  Node* result_ = nullptr;
  Outcomes tested_;
};

namespace {

enum ClassProperty : uint8_t { kIsArray, kIsPrimitive, kIsInterface };

// The class itself for an array of primitives, Object[] for one of references, and otherwise null.
vm::Class* kindOfArray(vm::Class* type) {
  if (type == nullptr || !type->isArray()) return nullptr;
  return type->component->isPrimitive() ? type : vm::coreClasses.objectArray;
}

}  // namespace

const std::unordered_multimap<const vm::Symbol*, Intrinsics::Entry>& Intrinsics::table() {
  static const auto* entries = [] {
    auto* all = new std::unordered_multimap<const vm::Symbol*, Entry>;
    auto add = [&](std::string_view holder, std::string_view name, Expand expand, Op op = Op::Const,
                   int64_t value = 0) {
      all->emplace(vm::intern(name), Entry{holder, expand, op, value});
    };
    using I = Intrinsics;
    for (const char* math : {"java/lang/Math", "java/lang/StrictMath"}) {
      add(math, "sqrt", &I::operation, Op::Sqrt);
      add(math, "abs", &I::operation, Op::Abs);
      add(math, "min", &I::operation, Op::Min);
      add(math, "max", &I::operation, Op::Max);
      add(math, "fma", &I::operation, Op::Fma);
      add(math, "rint", &I::operation, Op::Round, 0);
      add(math, "floor", &I::operation, Op::Round, 1);
      add(math, "ceil", &I::operation, Op::Round, 2);
      add(math, "multiplyHigh", &I::multiplyHigh);
    }
    for (const char* box : {"java/lang/Integer", "java/lang/Long"}) {
      add(box, "numberOfLeadingZeros", &I::operation, Op::LeadingZeros);
      add(box, "numberOfTrailingZeros", &I::operation, Op::TrailingZeros);
      add(box, "bitCount", &I::operation, Op::BitCount);
      add(box, "reverseBytes", &I::operation, Op::ByteSwap);
    }
    for (const char* box : {"java/lang/Integer", "java/lang/Long", "java/lang/Short", "java/lang/Character"})
      add(box, "valueOf", &I::valueOf);
    add("java/lang/Float", "floatToRawIntBits", &I::operation, Op::Bitcast);
    add("java/lang/Float", "intBitsToFloat", &I::operation, Op::Bitcast);
    add("java/lang/Double", "doubleToRawLongBits", &I::operation, Op::Bitcast);
    add("java/lang/Double", "longBitsToDouble", &I::operation, Op::Bitcast);
    add("java/lang/Math", "pow", &I::square);
    add("jdk/internal/reflect/Reflection", "getCallerClass", &I::getCallerClass);
    add("java/lang/Object", "getClass", &I::getClass);
    add("java/lang/Object", "hashCode", &I::hashCode);
    add("java/lang/Object", "clone", &I::clone);
    add("java/lang/System", "identityHashCode", &I::hashCode);
    add("java/lang/System", "arraycopy", &I::arraycopy);
    add("java/lang/Thread", "currentThread", &I::currentThread);
    add("java/lang/Thread", "onSpinWait", &I::nothing);
    add("java/lang/Class", "isInstance", &I::isInstance);
    add("java/lang/Class", "isAssignableFrom", &I::isAssignableFrom);
    add("java/lang/Class", "getSuperclass", &I::getSuperclass);
    add("java/lang/Class", "isArray", &I::classProperty, Op::Const, kIsArray);
    add("java/lang/Class", "isPrimitive", &I::classProperty, Op::Const, kIsPrimitive);
    add("java/lang/Class", "isInterface", &I::classProperty, Op::Const, kIsInterface);
    add("java/lang/reflect/Array", "newArray", &I::newArray);
    add("java/lang/ref/Reference", "reachabilityFence", &I::keepAlive);
    add("java/lang/ref/Reference", "refersTo0", &I::refersTo);
    add("java/lang/invoke/MethodHandleImpl", "isCompileConstant", &I::isCompileConstant);
    add("java/lang/StringUTF16", "getChar", &I::utf16Access);
    add("java/lang/StringUTF16", "putChar", &I::utf16Access);
    add("java/lang/StringLatin1", "compareTo", &I::compareBytes);
    add("java/lang/Math", "multiplyExact", &I::multiplyExact);
    add("java/lang/StringLatin1", "equals", &I::bytesEqual);
    add("jdk/internal/util/ArraysSupport", "vectorizedMismatch", &I::vectorizedMismatch);
    add("jdk/internal/util/Preconditions", "checkIndex", &I::checkIndex);
    add("jdk/internal/misc/Unsafe", "allocateInstance", &I::allocateInstance);
    add("jdk/internal/misc/Unsafe", "loadFence", &I::fence);
    add("jdk/internal/misc/Unsafe", "storeFence", &I::fence);
    add("jdk/internal/misc/Unsafe", "fullFence", &I::fence, Op::Const, 1);
    for (size_t i = 0; i < libraryHelpers().size(); ++i) {
      add(libraryHelpers()[i].holder, libraryHelpers()[i].name, &I::helper, Op::Const, static_cast<int64_t>(i));
    }
    return all;
  }();
  return *entries;
}

bool Intrinsics::apply(Outcomes& outcomes) {
  const std::string_view holder = method_.holder->name->text();
  bool applied = false;
  for (auto [each, end] = table().equal_range(method_.name); each != end && !applied; ++each) {
    entry_ = &each->second;
    applied = entry_->holder == holder && (this->*entry_->expand)();
  }
  if (!applied && !(holder == "jdk/internal/misc/Unsafe" && unsafeAccess())) return false;
  if (tested_.empty()) tested_.push_back({std::exchange(builder_.block, nullptr), result_});
  outcomes.insert(outcomes.end(), tested_.begin(), tested_.end());
  return true;
}

bool Intrinsics::operation() {
  Node* node = graph_.make(entry_->op, typeOf(method_.returnType), arguments_);
  node->value = entry_->value;
  return yield(builder_.add(node));
}

// A frame state keeps the object alive up to here.
bool Intrinsics::keepAlive() {
  builder_.emit(Op::Poll, Type::Void, {}, 1)->state = parser_.stateBefore();
  return true;
}

bool Intrinsics::currentThread() {
  Node* load = graph_.make(Op::Load, Type::Ptr, {graph_.thread()});
  load->access = Access::I64;
  load->value = offsetof(vm::Thread, javaThread);
  Node* thread = builder_.convert(Type::Ref, builder_.add(load));
  thread->stamp = {method_.holder, false, true};
  return yield(thread);
}

Node* Intrinsics::mirrorOf(Node* type) {
  if (type->isConst()) return builder_.constant(type->pointer<vm::Class>()->mirror());
  Node* root = builder_.loadMetadata(type, offsetof(vm::Class, mirrorRoot));
  return builder_.load(Access::Ref, {root, 0, kImmutable}, {vm::coreClasses.classClass, true, true});
}

Node* Intrinsics::typeOfMirror(Node* mirror) {
  const vm::Ref<vm::Object> known = builder_.objectOf(mirror);
  if (known && &known->type() == vm::coreClasses.classClass) return builder_.classConstant(vm::classOf(known));
  const Node* source = mirror->root();
  if (source->is(Op::Load) && source->alias == kImmutable && source->in(0)->is(Op::Load)) return source->in(0)->in(0);
  return builder_.loadMetadata(builder_.assume(mirror, vm::coreClasses.classClass), vm::mirror::type.offset());
}

bool Intrinsics::classProperty() {
  Node* type = typeOfMirror(argument(0));
  if (type->isConst()) {
    const vm::Class& known = *type->pointer<vm::Class>();
    return yield(graph_.i32(entry_->value == kIsArray
                                ? known.isArray()
                                : (entry_->value == kIsPrimitive ? known.isPrimitive() : known.isInterface())));
  }
  if (entry_->value == kIsArray)
    return yield(
        builder_.truthOf({Cond::Ne, builder_.loadMetadata(type, offsetof(vm::Class, component)), graph_.i32(0)}));
  if (entry_->value == kIsPrimitive) {
    Node* primitive = builder_.loadMetadata(type, offsetof(vm::Class, primitiveType), Access::U8);
    return yield(builder_.truthOf({Cond::Ne, primitive, graph_.i32(static_cast<int>(vm::Type::Reference))}));
  }
  Node* flags = builder_.loadMetadata(type, offsetof(vm::Class, access), Access::U16);
  return yield(builder_.truthOf(
      {Cond::Ne, builder_.binary(Op::And, flags, graph_.i32(vm::AccessFlags::kInterface)), graph_.i32(0)}));
}

bool Intrinsics::getSuperclass() {
  Node* type = typeOfMirror(argument(0));
  Node* superclass = builder_.loadMetadata(type, offsetof(vm::Class, superclass));
  Node* isInterface = builder_.binary(Op::And, builder_.loadMetadata(type, offsetof(vm::Class, access), Access::U16),
                                      graph_.i32(vm::AccessFlags::kInterface));
  superclass = builder_.select({Cond::Eq, isInterface, graph_.i32(0)}, superclass, graph_.i32(0));
  const Builder::Fork fork = builder_.fork({Cond::Ne, superclass, graph_.i32(0)}, 0.8F);
  if (fork.ifFalse != nullptr) tested_.push_back({fork.ifFalse, graph_.null()});
  if (fork.ifTrue == nullptr) return true;
  builder_.block = fork.ifTrue;
  Node* mirror = mirrorOf(builder_.emit(Op::Pi, Type::I32, {superclass}));
  tested_.push_back({std::exchange(builder_.block, nullptr), mirror});
  return true;
}

bool Intrinsics::valueOf() {
  if (!builder_.isOptimizing() || arguments_[0]->type == Type::Ref) return false;
  result_ = builder_.box(*method_.holder, arguments_[0], parser_.stateBefore());
  return result_ != nullptr;
}

bool Intrinsics::hashCode() { return yield(parser_.callLeaf(entry(identityHashOrZero), Type::I32, arguments_, false)); }

Node* Intrinsics::copy(Node* source, Node* from, Node* target, Node* to, Node* count, Access access) {
  Node* node = builder_.emit(Op::CopyArray, Type::Void, {source, from, target, to, count});
  node->access = access;
  node->alias = arrayAlias(access);
  return target;
}

bool Intrinsics::getCallerClass() {
  if (!parser_.method_.isCallerSensitive) return false;
  const Parser* scope = parser_.caller_;
  while (scope != nullptr && vm::isReflectionFrame(scope->method_)) scope = scope->caller_;
  return scope != nullptr && yield(builder_.constant(scope->method_.holder->mirror()));
}

bool Intrinsics::cloneInstance() {
  constexpr uint32_t kMostBytes = 128;
  if (parser_.at().op() == vm::Op::Invokespecial && !argument(0)->stamp.exact) parser_.speculateOnClass(arguments_[0]);
  Node* original = argument(0);
  vm::Class* type = original->stamp.klass;
  if (!original->stamp.exact || !type->isCloneable || type->hasFinalizer || type->kind != gc::ShapeKind::Instance ||
      type->instanceSize > kMostBytes)
    return false;
  Node* copy = parser_.allocate(*type);
  for (const vm::Class* each = type; each != nullptr; each = each->superclass) {
    for (const vm::Field& field : each->fields) {
      if (field.access.isStatic()) continue;
      const Access access = accessOf(field.type);
      builder_.store(access, {copy, field.offset, aliasOf(field)},
                     builder_.load(access, {original, field.offset, aliasOf(field)}));
    }
  }
  return yield(copy);
}

bool Intrinsics::clone() {
  Node* original = argument(0);
  const vm::Class* type = original->stamp.klass;
  if (type == nullptr || !type->isArray()) {
    if (cloneInstance()) return true;
    yield(parser_.callRuntime(entry(cloneObject), Type::Ref, arguments_, parser_.stateInCall()));
  } else {
    const Access access = accessOf(type->elementType());
    Node* length = builder_.lengthOf(original);
    Node* array = builder_.newArray(builder_.classOf(original), access, length, parser_.stateBefore());
    yield(copy(original, graph_.i32(0), array, graph_.i32(0), length, access));
  }
  result_->stamp = original->stamp;
  return true;
}

bool Intrinsics::newArray() {
  if (!maySpeculate()) return false;
  Node* component = typeOfMirror(notNull(0));
  Node* type = nullptr;
  Access access = Access::Ref;
  if (component->isConst()) {
    vm::Class* known = component->pointer<vm::Class>()->arrayType;
    if (known == nullptr) return false;
    type = builder_.classConstant(*known);
    access = accessOf(known->elementType());
  } else {
    require(Cond::Eq, builder_.loadMetadata(component, offsetof(vm::Class, primitiveType), Access::U8),
            graph_.i32(static_cast<int>(vm::Type::Reference)));
    // The array class is made on first use, which is no reason to give up on this call.
    type = builder_.load(Access::I32, {component, offsetof(vm::Class, arrayType), kAnyMemory});
    parser_.speculate({Cond::Ne, type, graph_.i32(0)}, Reason::Uncounted);
  }
  require(Cond::Ge, arguments_[1], graph_.i32(0));
  yield(builder_.newArray(type, access, arguments_[1], parser_.stateBefore()));
  if (!type->isConst()) result_->stamp.klass = vm::coreClasses.objectArray;
  return true;
}

bool Intrinsics::allocateInstance() {
  const vm::Ref<vm::Object> mirror = builder_.objectOf(arguments_[1]);
  if (!mirror) {
    return maySpeculate() && yield(parser_.callRuntime(entry(jit::allocateInstance), Type::Ref,
                                                       std::array{typeOfMirror(notNull(1))}, parser_.stateInCall()));
  }
  vm::Class& type = vm::classOf(mirror);
  const bool isPlain = type.isInitialized() && !type.access.isAbstract() && !type.isInterface() && !type.isArray() &&
                       !type.isPrimitive() && &type != vm::coreClasses.classClass;
  return isPlain && yield(parser_.allocate(type));
}

bool Intrinsics::arraycopy() {
  vm::Class* type = kindOfArray(argument(0)->stamp.klass);
  if (type == nullptr) type = kindOfArray(argument(2)->stamp.klass);
  if (type == nullptr) {
    const Parser::Receivers sources = parser_.profileReceivers(arguments_[0]);
    if (!sources.seen.empty()) type = kindOfArray(sources.seen[0].type);
  }
  if (type == nullptr || !maySpeculate()) {
    parser_.callRuntime(entry(copyArray), Type::Void, arguments_, parser_.stateInCall());
    return true;
  }
  Node* source = notNull(0);
  Node* target = notNull(2);
  source = require(Cond::InstanceOf, source, builder_.classConstant(*type));
  target = require(Cond::InstanceOf, target, builder_.classConstant(*type));
  const Access access = accessOf(type->elementType());
  if (access == Access::Ref && !(target->stamp.exact && target->stamp.klass == type)) {
    require(Cond::Subclass, builder_.classOf(source), builder_.classOf(target));
  }
  Node* from = arguments_[1];
  Node* to = arguments_[3];
  Node* count = arguments_[4];
  require(Cond::Ge, builder_.binary(Op::Or, builder_.binary(Op::Or, from, to), count), graph_.i32(0));
  require(Cond::BelowEq, builder_.binary(Op::Add, from, count), builder_.lengthOf(source));
  require(Cond::BelowEq, builder_.binary(Op::Add, to, count), builder_.lengthOf(target));
  copy(source, from, target, to, count, access);
  return true;
}

bool Intrinsics::checkIndex() {
  if (!maySpeculate()) return false;
  require(Cond::Ge, arguments_[1], graph_.constant(arguments_[1]->type, 0));
  require(Cond::Below, arguments_[0], arguments_[1]);
  return yield(arguments_[0]);
}

bool Intrinsics::refersTo() {
  static constinit vm::KnownField<> referent{"java/lang/ref/Reference", "referent"};
  return yield(builder_.truthOf(
      {Cond::Eq, builder_.load(Access::Ref, {argument(0), referent.offset(), kAnyMemory}), arguments_[1]}));
}

// The callers have checked the index.
bool Intrinsics::utf16Access() {
  if (!maySpeculate()) return false;
  Node* array = byteArray(0);
  const Builder::Address address{array, gc::Array::kElementsOffset, arrayAlias(Access::I8),
                                 builder_.emit(Op::Pi, Type::I32, {arguments_[1]}), 1};
  if (arguments_.size() == 2) return yield(builder_.load(Access::U16, address));
  builder_.store(Access::U16, address, arguments_[2]);
  return true;
}

Node* Intrinsics::mismatch(Node* a, Node* aOffset, Node* b, Node* bOffset, Node* bytes) {
  return builder_.emit(Op::Mismatch, Type::I32, {a, aOffset, b, bOffset, bytes});
}

bool Intrinsics::bytesEqual() {
  if (!maySpeculate()) return false;
  Node* a = byteArray(0);
  Node* b = byteArray(1);
  Node* length = builder_.lengthOf(a);
  const Builder::Fork fork = builder_.fork({Cond::Eq, length, builder_.lengthOf(b)}, 0.7F);
  if (fork.ifFalse != nullptr) tested_.push_back({fork.ifFalse, graph_.i32(0)});
  if (fork.ifTrue == nullptr) return true;
  builder_.block = fork.ifTrue;
  Node* start = graph_.i64(gc::Array::kElementsOffset);
  Node* equal = builder_.truthOf({Cond::Lt, mismatch(a, start, b, start, length), graph_.i32(0)});
  tested_.push_back({std::exchange(builder_.block, nullptr), equal});
  return true;
}

bool Intrinsics::compareBytes() {
  if (!maySpeculate() || arguments_.size() != 2) return false;
  Node* arrays[] = {byteArray(0), byteArray(1)};
  Node* lengths[] = {builder_.lengthOf(arrays[0]), builder_.lengthOf(arrays[1])};
  Node* start = graph_.i64(gc::Array::kElementsOffset);
  Node* at = mismatch(arrays[0], start, arrays[1], start, builder_.binary(Op::Min, lengths[0], lengths[1]));
  const Builder::Fork fork = builder_.fork({Cond::Ge, at, graph_.i32(0)}, 0.8F);
  builder_.block = fork.ifTrue;
  at = builder_.emit(Op::Pi, Type::I32, {at});
  auto byteOf = [&](Node* array) { return builder_.load(Access::U8, Builder::elementOf(array, at, Access::U8)); };
  tested_.push_back({fork.ifTrue, builder_.binary(Op::Sub, byteOf(arrays[0]), byteOf(arrays[1]))});
  builder_.block = fork.ifFalse;
  tested_.push_back({fork.ifFalse, builder_.binary(Op::Sub, lengths[0], lengths[1])});
  return true;
}

bool Intrinsics::multiplyExact() {
  if (!maySpeculate() || arguments_[1]->type != Type::I64) return false;
  Node* low = builder_.binary(Op::Mul, arguments_[0], arguments_[1]);
  require(Cond::Eq, builder_.binary(Op::MulHigh, arguments_[0], arguments_[1]),
          builder_.binary(Op::Sar, low, graph_.i32(63)));
  return yield(low);
}

// With no mismatch it gives the complement of the count of elements left unchecked, here none.
bool Intrinsics::vectorizedMismatch() {
  if (!maySpeculate()) return false;
  Node* shift = arguments_[5];
  require(Cond::Below, arguments_[4], graph_.i32(1 << 27));
  Node* at = mismatch(arguments_[0], arguments_[1], arguments_[2], arguments_[3],
                      builder_.binary(Op::Shl, arguments_[4], shift));
  return yield(builder_.binary(Op::Sar, at, shift));
}

// The array that BigInteger.implMultiplyToLen is given, or else a new one.
Node* Intrinsics::productArray() {
  Node* length = builder_.binary(Op::Add, arguments_[1], arguments_[3]);
  require(Cond::Ge, length, graph_.i32(0));
  Outcomes arrays;
  std::vector<Block*> lacking;
  for (const bool testsLength : {false, true}) {
    if (builder_.block == nullptr) break;
    const Builder::Fork fork = testsLength ? builder_.fork({Cond::Ge, builder_.lengthOf(argument(4)), length}, 0.9F)
                                           : builder_.fork({Cond::Ne, arguments_[4], graph_.null()}, 0.5F);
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

// A helper declines by returning kDeclined before it has changed anything.
bool Intrinsics::helper() {
  const LibraryHelper& helper = libraryHelpers()[entry_->value];
  if (!maySpeculate() || !method_.descriptor->is(helper.descriptor)) return false;
  Arguments passed = arguments_;
  if (!helper.receiverField.empty()) {
    const auto field = std::find_if(method_.holder->fields.begin(), method_.holder->fields.end(),
                                    [&](const vm::Field& each) { return each.name->text() == helper.receiverField; });
    if (field == method_.holder->fields.end()) return false;
    passed[0] =
        builder_.load(Access::Ref, {builder_.assume(argument(0), method_.holder), field->offset, aliasOf(*field)});
  } else if (!method_.access.isStatic()) {
    passed.erase(passed.begin());
  }
  passed.resize(std::min(passed.size(), LibraryHelper::kMostArguments));
  if (helper.name == "implMultiplyToLen") passed[4] = productArray();
  Node* result = parser_.callLeaf(helper.function, Type::I64, passed, true);
  require(Cond::Ne, result, graph_.i64(kDeclined));
  if (method_.returnType == vm::Type::Reference) return yield(passed[helper.returnedArgument]);
  return method_.returnType == vm::Type::Void || yield(builder_.convert(Type::I32, result));
}

bool Intrinsics::unsafeAccess() {
  std::string_view name = method_.name->text();
  auto take = [&](std::string_view prefix) {
    const bool found = name.starts_with(prefix);
    if (found) name.remove_prefix(prefix.size());
    return found;
  };
  if (!method_.descriptor->text().starts_with("(Ljava/lang/Object;J")) return false;
  Op op = Op::Load;
  bool yieldsSuccess = false;
  if (take("compareAndSet") || take("weakCompareAndSet")) {
    op = Op::CompareExchange;
    yieldsSuccess = true;
  } else if (take("compareAndExchange")) {
    op = Op::CompareExchange;
  } else if (take("getAndAdd")) {
    op = Op::FetchAdd;
  } else if (take("getAndSet")) {
    op = Op::Exchange;
  } else if (take("put")) {
    op = Op::Store;
  } else if (!take("get")) {
    return false;
  }
  static constexpr std::pair<std::string_view, Access> kTypes[] = {
      {"Int", Access::I32},   {"Long", Access::I64},   {"Reference", Access::Ref},
      {"Byte", Access::I8},   {"Boolean", Access::U8}, {"Char", Access::U16},
      {"Short", Access::I16}, {"Float", Access::F32},  {"Double", Access::F64}};
  const auto* type =
      std::find_if(std::begin(kTypes), std::end(kTypes), [&](const auto& each) { return take(each.first); });
  if (type == std::end(kTypes)) return false;
  const Access access = type->second;
  const bool isPlain = name.empty() || name == "Unaligned";
  const Builder::Address address{argument(1), 0, kAnyMemory, arguments_[2]};
  if (op == Op::Load) {
    if (arguments_.size() != 3) return false;
    Node* value = builder_.load(access, address);
    if (!isPlain) builder_.emit(Op::Fence, Type::Void, {});
    return yield(access == Access::U8 ? builder_.truthOf({Cond::Ne, value, graph_.i32(0)}) : value);
  }
  if (op == Op::Store) {
    if (arguments_.size() != 4) return false;
    Node* store = builder_.store(access, address, arguments_[3]);
    if (isPlain && address.base->isNull()) store->flags |= kOffHeap;
    if (name == "Volatile") builder_.emit(Op::Fence, Type::Void, {}, 1);
    return true;
  }
  if (access != Access::I32 && access != Access::I64 && access != Access::Ref) return false;
  Node* node = graph_.make(op, yieldsSuccess ? Type::I32 : typeOf(access), std::span(arguments_).subspan(1));
  node->access = access;
  node->alias = kAnyMemory;
  node->flags = yieldsSuccess ? kYieldsSuccess : 0;
  return yield(builder_.add(node));
}

bool applyIntrinsic(Parser& parser, vm::Method& method, Arguments& arguments, Outcomes& outcomes) {
  return method.holder->loader->isBoot() && Intrinsics(parser, method, arguments).apply(outcomes);
}

}  // namespace jit
