// The table of intrinsics, those of numbers and threads, and calls of library helpers.
#include "jit/frontend/intrinsics.h"

#include "jit/library/helpers.h"
#include "vm/model/loader.h"
#include "vm/model/thread.h"

namespace jit {

const Intrinsics::Table& Intrinsics::table() {
  static const auto* entries = [] {
    auto* all = new Table;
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
      add(math, "rint", &I::operation, Op::Round, static_cast<int>(RoundingMode::ToEven));
      add(math, "floor", &I::operation, Op::Round, static_cast<int>(RoundingMode::Down));
      add(math, "ceil", &I::operation, Op::Round, static_cast<int>(RoundingMode::Up));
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
    add("jdk/internal/misc/Unsafe", "loadFence", &I::fence, Op::Fence, static_cast<int>(MemoryOrder::Acquire));
    add("jdk/internal/misc/Unsafe", "storeFence", &I::fence, Op::Fence, static_cast<int>(MemoryOrder::Release));
    add("jdk/internal/misc/Unsafe", "fullFence", &I::fence, Op::Fence, static_cast<int>(MemoryOrder::Volatile));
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
  if (node->is(Op::Round)) node->rounding().mode = static_cast<RoundingMode>(entry_->value);
  return yield(builder_.add(node));
}

bool Intrinsics::fence() {
  builder_.emit(Op::Fence, Type::Void, {})->ordering().order = static_cast<MemoryOrder>(entry_->value);
  return true;
}

// A frame state keeps the object alive up to here.
bool Intrinsics::keepAlive() {
  builder_.emit(Op::KeepAlive, Type::Void, {})->state = parser_.stateBefore();
  return true;
}

bool Intrinsics::currentThread() {
  Node* thread = builder_.loadRoot(graph_.thread(), offsetof(vm::Thread, javaThread), Alias::Immutable);
  thread->stamp = {method_.holder, false, true};
  return yield(thread);
}

bool Intrinsics::valueOf() {
  if (!builder_.isOptimizing() || arguments_[0]->type == Type::Ref) return false;
  result_ = builder_.box(*method_.holder, arguments_[0], parser_.stateBefore());
  return result_ != nullptr;
}

bool Intrinsics::checkIndex() {
  if (!maySpeculate()) return false;
  require(Cond::Ge, arguments_[1], graph_.constant(arguments_[1]->type, 0));
  require(Cond::Below, arguments_[0], arguments_[1]);
  return yield(arguments_[0]);
}

bool Intrinsics::multiplyExact() {
  if (!maySpeculate() || arguments_[1]->type != Type::I64) return false;
  Node* low = builder_.binary(Op::Mul, arguments_[0], arguments_[1]);
  require(Cond::Eq, builder_.binary(Op::MulHigh, arguments_[0], arguments_[1]),
          builder_.binary(Op::Sar, low, graph_.i32(63)));
  return yield(low);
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
  if (helper.receiverField.empty()) {
    if (!method_.access.isStatic()) passed.erase(passed.begin());
  } else if (helper.receiverField != "this") {
    const auto field = std::find_if(method_.holder->fields.begin(), method_.holder->fields.end(),
                                    [&](const vm::Field& each) { return each.name->text() == helper.receiverField; });
    if (field == method_.holder->fields.end()) return false;
    passed[0] = builder_.load(Access::Ref, Builder::fieldOf(argument(0), *field));
  }
  passed.resize(std::min(passed.size(), LibraryHelper::kMostArguments));
  if (helper.name == "implMultiplyToLen") passed[4] = productArray();
  Node* result = parser_.callLeaf(helper.function, Type::I64, passed, true);
  require(Cond::Ne, result, graph_.i64(kDeclined));
  if (mayTouchMappedFile(method_)) parser_.checkAccessFault();
  if (method_.returnType == vm::Type::Reference) return yield(passed[helper.returnedArgument]);
  return method_.returnType == vm::Type::Void || yield(builder_.convert(Type::I32, result));
}

bool applyIntrinsic(Parser& parser, vm::Method& method, Arguments& arguments, Outcomes& outcomes) {
  return method.holder->loader->isBoot() && Intrinsics(parser, method, arguments).apply(outcomes);
}

}  // namespace jit
