// The typing rule of each instruction (JVMS 4.10.1.9). Type checking and type inference share these rules.
#include <algorithm>

#include "vm/classes/loading.h"
#include "vm/classes/member_lookup.h"
#include "vm/known/tables/members.h"
#include "vm/verifier/types.h"

namespace vm::verifier {
namespace {

constexpr ValueType kInt{Kind::Int};

// The rule of an opcode that pops and pushes only numbers, in descriptor letters: "JI>J" pops a long and an int, and
// pushes a long. The rule is empty for any other opcode.
std::string_view numericRuleOf(Op op) {
  static constexpr std::string_view kBinary[] = {"II>I", "JJ>J", "FF>F", "DD>D"};
  static constexpr std::string_view kNegations[] = {"I>I", "J>J", "F>F", "D>D"};
  static constexpr std::string_view kConversions[] = {"I>J", "I>F",  "I>D",  "J>I",  "J>F",  "J>D", "F>I",
                                                      "F>J", "F>D",  "D>I",  "D>J",  "D>F",  "I>I", "I>I",
                                                      "I>I", "JJ>I", "FF>I", "FF>I", "DD>I", "DD>I"};
  if (op == Op::Nop || op == Op::Goto) return ">";
  if (isBetween(op, Op::IconstM1, Op::Iconst5) || op == Op::Bipush || op == Op::Sipush) return ">I";
  if (isBetween(op, Op::Lconst0, Op::Dconst1)) return op <= Op::Lconst1 ? ">J" : op <= Op::Fconst2 ? ">F" : ">D";
  if (isBetween(op, Op::Iadd, Op::Drem)) return kBinary[distance(Op::Iadd, op) % 4];
  if (isBetween(op, Op::Ineg, Op::Dneg)) return kNegations[distance(Op::Ineg, op)];
  if (isBetween(op, Op::Ishl, Op::Lushr)) return distance(Op::Ishl, op) % 2 == 0 ? "II>I" : "JI>J";
  if (isBetween(op, Op::Iand, Op::Lxor)) return kBinary[distance(Op::Iand, op) % 2];
  if (isBetween(op, Op::I2l, Op::Dcmpg)) return kConversions[distance(Op::I2l, op)];
  if (isBetween(op, Op::Ifeq, Op::Ifle) || infoOf(op).flow == Flow::Switch) return "I>";
  return isBetween(op, Op::IfIcmpeq, Op::IfIcmple) ? "II>" : "";
}

class Rules {
 public:
  Rules(Context& context, const Bytecode& at, TypeState& state)
      : context_(context), pool_(context.pool), at_(at), op_(at.op()), state_(state) {}

  void apply() {
    if (std::string_view rule = numericRuleOf(op_); !rule.empty()) return applyNumeric(rule);
    if (isBetween(op_, Op::Iload, Op::Aload)) return push(readLocal(kOpcodeTypes[distance(Op::Iload, op_)]));
    if (isBetween(op_, Op::Istore, Op::Astore)) return storeLocal(kOpcodeTypes[distance(Op::Istore, op_)]);
    if (isBetween(op_, Op::Iaload, Op::Saload)) return push(popArrayAndIndex(kOpcodeTypes[distance(Op::Iaload, op_)]));
    if (isBetween(op_, Op::Iastore, Op::Sastore)) return storeElement(kOpcodeTypes[distance(Op::Iastore, op_)]);
    if (isBetween(op_, Op::Pop, Op::Swap)) return shuffle();
    if (isBetween(op_, Op::Ireturn, Op::Return)) return returnValue();
    if (isBetween(op_, Op::Getstatic, Op::Putfield)) return accessField();
    if (isBetween(op_, Op::Invokevirtual, Op::Invokedynamic)) return invoke();
    applyOther();
  }

 private:
  void mismatch(std::string_view wanted, ValueType found) {
    context_.fail("{} needs {}, but finds {}", at_.info().mnemonic, wanted, found.describe());
  }

  void checkDepth() {
    if (state_.stack.size() > context_.method.maxStack)
      context_.fail("the operand stack overflows its {} slots", context_.method.maxStack);
  }

  void push(ValueType type) {
    append(state_.stack, type);
    checkDepth();
  }

  void convert(ValueType operand, ValueType result) {
    pop(operand);
    push(result);
  }

  [[nodiscard]] ValueType top() const { return state_.stack.empty() ? ValueType{} : state_.stack.back(); }

  ValueType popAny() {
    if (state_.stack.empty()) {
      context_.fail("the operand stack underflows");
      return {};
    }
    if (top().kind == Kind::UpperHalf && state_.stack.size() > 1) state_.stack.pop_back();
    ValueType found = top();
    state_.stack.pop_back();
    return found;
  }

  ValueType pop(ValueType wanted) {
    bool isWhole = (top().kind == Kind::UpperHalf) == wanted.isWide();
    ValueType found = popAny();
    if (!context_.isAssignable(found, wanted) || !isWhole) mismatch(wanted.describe(), found);
    return found;
  }

  // Pops any reference, including an uninitialised object.
  ValueType popReference() {
    ValueType found = popAny();
    if (!found.isReference()) mismatch("a reference", found);
    return found;
  }

  // Pops an object to compare or lock. Type checking allows an uninitialised object here, but type inference does not.
  void popIdentity() { context_.isInferring ? pop(ValueType::anyObject()) : popReference(); }

  void applyNumeric(std::string_view rule) {
    size_t arrow = rule.find('>');
    for (size_t i = arrow; i > 0; --i) pop(ValueType::of(static_cast<Type>(rule[i - 1])));
    if (arrow + 1 < rule.size()) push(ValueType::of(static_cast<Type>(rule.back())));
  }

  ValueType readLocal(Type type) {
    ValueType found = state_.local(at_.local());
    bool isWhole = !found.isWide() || state_.local(at_.local() + 1).kind == Kind::UpperHalf;
    if (type == Type::Reference ? !found.isReference() : found != ValueType::of(type) || !isWhole) {
      mismatch(fmt::format("{} in local {}", type == Type::Reference ? "a reference" : keywordOf(type), at_.local()),
               found);
    }
    return found;
  }

  void storeLocal(Type type) {
    bool isAddress = type == Type::Reference && top().kind == Kind::ReturnAddress;
    ValueType value = isAddress ? popAny() : type == Type::Reference ? popReference() : pop(ValueType::of(type));
    std::vector<ValueType>& locals = state_.locals;
    size_t first = at_.local();
    size_t end = first + slotsOf(type);
    if (locals.size() < end) locals.resize(end);
    // Overwriting either half of a long or double makes the other half unusable.
    if (first > 0 && locals[first - 1].isWide()) locals[first - 1] = {};
    if (state_.local(end).kind == Kind::UpperHalf) locals[end] = {};
    locals[end - 1] = {Kind::UpperHalf};
    locals[first] = value;
  }

  // Returns the type of the array's elements.
  ValueType popArrayAndIndex(Type element) {
    pop(kInt);
    ValueType array = popAny();
    if (array.kind == Kind::Null) return element == Type::Reference ? array : ValueType::of(element);
    Type actual = array.isArray() ? typeOf(array.name().substr(1)) : Type::Void;
    if (actual == element || (actual == Type::Boolean && element == Type::Byte)) return context_.elementOf(array);
    mismatch(fmt::format("an array of {}", keywordOf(element)), array);
    return {};
  }

  void storeElement(Type element) {
    pop(element == Type::Reference ? ValueType::anyObject() : ValueType::of(element));
    popArrayAndIndex(element);
  }

  // The opcodes from pop to swap. They move slots in at most two groups, and neither group may begin in the middle of a
  // long or double. This one test covers all the "forms" that JVMS 6.5 lists for them.
  void shuffle() {
    std::vector<ValueType>& stack = state_.stack;
    size_t pops = at_.info().pops;
    if (stack.size() < pops) return context_.fail("the operand stack underflows");
    size_t upperGroup = op_ == Op::Swap ? 1 : op_ <= Op::Pop2 ? pops : at_.info().pushes - pops;
    std::vector<ValueType> popped(stack.end() - static_cast<ptrdiff_t>(pops), stack.end());
    if (popped[0].kind == Kind::UpperHalf || popped[pops - upperGroup].kind == Kind::UpperHalf)
      return mismatch("whole values", {Kind::UpperHalf});
    if (std::find(popped.begin(), popped.end(), ValueType{}) != popped.end()) return mismatch("a value", {});
    stack.resize(stack.size() - pops);
    if (op_ <= Op::Pop2) return;
    for (char source : stackShuffleOf(op_)) stack.push_back(popped[source - '0']);
    checkDepth();
  }

  void returnValue() {
    std::string_view descriptor = returnDescriptor(context_.method.descriptor->text());
    Type declared = typeOf(descriptor);
    Type returned = op_ == Op::Return ? Type::Void : kOpcodeTypes[distance(Op::Ireturn, op_)];
    // ireturn also serves the types that are narrower than an int.
    if (returned != (sizeShiftOf(declared) < 2 ? Type::Int : declared)) {
      return context_.fail("{} in a method that returns {}", at_.info().mnemonic, sourceTypeName(descriptor));
    }
    if (returned != Type::Void) pop(context_.described(descriptor));
    if (state_.thisIsUninitialized) context_.fail("the constructor returns before it has called super() or this()");
  }

  [[nodiscard]] ValueType namedClass() const { return context_.classAt(pool_.memberClassIndex(at_.poolIndex())); }

  // A protected member of a superclass in another package may be used only on an object of this class (4.10.1.8).
  template <typename Member>
  void checkProtectedUse(ValueType object, Member* (*lookUp)(const Class&, const SymbolRef&, const SymbolRef&)) {
    if (object == context_.self || object.kind == Kind::Null || context_.failed()) return;
    ValueType named = namedClass();
    const Class* above = context_.holder.superclass;
    while (above != nullptr && above->name != named.symbol()) above = above->superclass;
    Member* member = above == nullptr
                         ? nullptr
                         : lookUp(*above, pool_.memberName(at_.poolIndex()), pool_.memberDescriptor(at_.poolIndex()));
    if (member == nullptr || !member->access.isProtected() || member->holder->package == context_.holder.package)
      return;
    // Object.clone is protected, but the clone method of an array is public (JLS 10.7).
    if (object.isArray() && member->holder == coreClasses.object &&
        member->name->is(rowOf(MethodId::Object_clone).name))
      return;
    bool isOwn = !(context_.holder.isInterface() && object == ValueType::anyObject()) &&
                 context_.isAssignable(object, context_.self);
    if (!isOwn)
      context_.fail("the protected member {} is used on {}, which is not this class or a subclass",
                    member->name->text(), object.describe());
  }

  void accessField() {
    uint16_t index = at_.poolIndex();
    ValueType value = context_.described(pool_.memberDescriptorText(index));
    if (op_ == Op::Putstatic || op_ == Op::Putfield) pop(value);
    // A constructor may assign its own class's fields before it calls super(), as javac does for an inner class's outer
    // this.
    bool setsOwnFieldEarly =
        op_ == Op::Putfield && top().kind == Kind::UninitializedThis && namedClass() == context_.self &&
        context_.holder.declaredField(pool_.memberName(index), pool_.memberDescriptor(index)) != nullptr;
    if (setsOwnFieldEarly)
      popAny();
    else if (op_ >= Op::Getfield)
      checkProtectedUse(pop(namedClass()), lookUpField);
    if (op_ == Op::Getstatic || op_ == Op::Getfield) push(value);
  }

  // The rule for a call of <init>. Every copy of the uninitialised object, in locals and on the stack, becomes
  // initialised.
  void construct() {
    ValueType object = popAny();
    ValueType named = namedClass();
    ValueType result = context_.self;
    if (object.kind == Kind::UninitializedThis) {
      if (named != context_.self && named.symbol() != context_.holder.superclass->name)
        context_.fail("a constructor calls one of {}", named.describe());
      state_.thisIsUninitialized = false;
    } else if (object == ValueType::abandonedObject()) {
      return context_.fail("a constructor is called on an object that was on the stack at a jsr or ret");
    } else if (object.kind == Kind::Uninitialized) {
      result = context_.classAt(Bytecode(context_.method.code(), static_cast<int>(object.data)).poolIndex());
      if (result != named)
        context_.fail("a constructor of {} is called on a new {}", named.describe(), result.describe());
      checkProtectedUse(result, lookUpMethod);
    } else {
      return mismatch("an uninitialized object", object);
    }
    replace(object, result);
  }

  void replace(ValueType from, ValueType to) {
    context_.spend(state_.locals.size() / Context::kCheapStepsPerUnit);
    std::replace(state_.locals.begin(), state_.locals.end(), from, to);
    std::replace(state_.stack.begin(), state_.stack.end(), from, to);
  }

  void checkSpecialTarget() {
    ValueType named = namedClass();
    const Class& holder = context_.holder;
    auto isNamed = [&](const Class* type) { return type != nullptr && type->name == named.symbol(); };
    if (named == context_.self || isNamed(holder.superclass) ||
        std::any_of(holder.directInterfaces.begin(), holder.directInterfaces.end(), isNamed))
      return;
    if (pool_.tag(at_.poolIndex()) == Tag::InterfaceMethodref || !context_.isAssignable(context_.self, named)) {
      context_.fail("invokespecial names {}, which is neither a superclass nor a direct superinterface",
                    named.describe());
    }
  }

  void invoke() {
    std::string_view descriptor = pool_.memberDescriptorText(at_.poolIndex());
    std::vector<ValueType> parameters;
    for (std::string_view parameter : Parameters(descriptor)) parameters.push_back(context_.described(parameter));
    std::for_each(parameters.rbegin(), parameters.rend(), [&](ValueType parameter) { pop(parameter); });
    if (op_ == Op::Invokespecial && pool_.memberName(at_.poolIndex())->is("<init>")) {
      construct();
    } else if (op_ == Op::Invokespecial) {
      checkSpecialTarget();
      pop(context_.self);
    } else if (op_ == Op::Invokevirtual) {
      checkProtectedUse(pop(namedClass()), lookUpMethod);
    } else if (op_ == Op::Invokeinterface) {
      pop(namedClass());
    }
    if (std::string_view result = returnDescriptor(descriptor); result != "V") push(context_.described(result));
  }

  [[nodiscard]] ValueType constantType() const {
    switch (pool_.tag(at_.poolIndex())) {
      case Tag::Integer:
        return kInt;
      case Tag::Float:
        return {Kind::Float};
      case Tag::Long:
        return {Kind::Long};
      case Tag::Double:
        return {Kind::Double};
      case Tag::String:
        return ValueType::named(coreClasses.string->name);
      case Tag::Class:
        return ValueType::named(coreClasses.classClass->name);
      case Tag::MethodType:
        return context_.named(rowOf(ClassId::MethodType).name);
      case Tag::MethodHandle:
        return context_.named(rowOf(ClassId::MethodHandle).name);
      default:
        return context_.described(pool_.memberDescriptorText(at_.poolIndex()));
    }
  }

  void applyOther() {
    auto operandClass = [&] { return context_.classAt(at_.poolIndex()); };
    switch (op_) {
      case Op::AconstNull:
        return push({Kind::Null});
      case Op::Ldc:
      case Op::Ldc2W:
        return push(constantType());
      case Op::Iinc:
        return void(readLocal(Type::Int));
      case Op::Ifnull:
      case Op::Ifnonnull:
        return void(popReference());
      case Op::IfAcmpeq:
      case Op::IfAcmpne:
        popIdentity();
        [[fallthrough]];
      case Op::Monitorenter:
      case Op::Monitorexit:
        return popIdentity();
      case Op::Athrow:
        return void(pop(ValueType::anyThrowable()));
      case Op::Instanceof:
        return convert(ValueType::anyObject(), kInt);
      case Op::Checkcast:
        return convert(ValueType::anyObject(), operandClass());
      case Op::Newarray:
        return convert(kInt, context_.named(std::string{'[', static_cast<char>(at_.newArrayType())}));
      case Op::Anewarray:
        return convert(kInt, context_.named(std::string("[").append(descriptorOfClassName(operandClass().name()))));
      case Op::Multianewarray:
        for (int i = 0; i < at_.dimensions(); ++i) pop(kInt);
        return push(operandClass());
      case Op::Arraylength:
        if (ValueType array = popAny(); !array.isArray() && array.kind != Kind::Null) mismatch("an array", array);
        return push(kInt);
      case Op::New: {
        // An uninitialised object's type is the bci of its `new`. An object from an earlier iteration of a loop has the
        // same type, and must become unusable, or one constructor call would mark both objects as initialised.
        ValueType made{Kind::Uninitialized, static_cast<uint32_t>(at_.bci())};
        replace(made, {});
        return push(made);
      }
      default:
        context_.fail("{} is not allowed in a class file of this version", at_.info().mnemonic);
    }
  }

  Context& context_;
  const ConstantPool& pool_;
  const Bytecode& at_;
  Op op_;
  TypeState& state_;
};

}  // namespace

void applyInstruction(Context& context, const Bytecode& at, TypeState& state) { Rules(context, at, state).apply(); }

}  // namespace vm::verifier
