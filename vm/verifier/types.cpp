#include "vm/verifier/types.h"

#include "vm/classes/loading.h"

namespace vm::verifier {
namespace {

constexpr size_t kWorkLimit = size_t{1} << 25;

bool isObjectClass(ValueType type) { return type == ValueType::anyObject(); }
bool hasReferenceElements(ValueType array) { return typeOf(array.name().substr(1)) == Type::Reference; }

}  // namespace

ValueType ValueType::of(Type primitive) {
  return {primitive == Type::Long     ? Kind::Long
          : primitive == Type::Double ? Kind::Double
          : primitive == Type::Float  ? Kind::Float
                                      : Kind::Int};
}

ValueType ValueType::anyObject() { return named(coreClasses.object->name); }
ValueType ValueType::anyThrowable() { return named(coreClasses.throwable->name); }

std::string ValueType::describe() const {
  constexpr const char* kNames[] = {"an unusable value",
                                    "int",
                                    "float",
                                    "double",
                                    "long",
                                    "null",
                                    "uninitialized this",
                                    "",
                                    "an uninitialized object",
                                    "half of a long or double",
                                    "a return address"};
  return kind == Kind::Object ? sourceTypeName(descriptorOfClassName(name())) : kNames[static_cast<int>(kind)];
}

void append(std::vector<ValueType>& slots, ValueType type) {
  slots.push_back(type);
  if (type.isWide()) slots.push_back({Kind::UpperHalf});
}

Context::Context(Thread& thread, Class& type, const Method& method)
    : thread(thread), holder(type), method(method), pool(method.pool()), self(ValueType::named(type.name)) {}

void Context::failWith(ErrorType error, std::string cause) {
  if (failed()) return;
  error_ = error;
  message_ = fmt::format("{} at offset {}: {}", method.qualifiedName(),
                         method.originalBcis == nullptr ? bci : method.originalBcis.get()[bci], cause);
}

Result<> Context::outcome() {
  if (thread.hasException()) return Thrown{};
  if (error_) return raiseMessage(thread, *error_, message_);
  return {};
}

bool Context::spend(size_t slots) {
  spent_ += slots;
  if (spent_ <= kWorkLimit) return true;
  fail("the method is too complex to verify: its frames come to more than {} slots", kWorkLimit);
  return false;
}

ValueType Context::described(std::string_view descriptor) {
  return typeOf(descriptor) == Type::Reference ? named(classNameOf(descriptor)) : ValueType::of(typeOf(descriptor));
}

TypeState Context::initialState() {
  TypeState state;
  state.thisIsUninitialized = method.isConstructor() && holder.superclass != nullptr;
  if (!method.access.isStatic())
    state.locals.push_back(state.thisIsUninitialized ? ValueType{Kind::UninitializedThis} : self);
  for (std::string_view parameter : Parameters(method.descriptor->text())) append(state.locals, described(parameter));
  return state;
}

ValueType Context::caughtBy(const ExceptionHandler& handler) const {
  return handler.typeIndex == 0 ? ValueType::anyThrowable() : classAt(handler.typeIndex);
}

Class* Context::classNamed(ValueType type) {
  if (failed()) return nullptr;
  for (const Alias& alias : aliases_) {
    if (alias.type == type) return alias.meaning;
  }
  return type == self ? &holder : loadClassFor(thread, holder, type.symbol()).value();
}

// Any class is assignable to any interface (JVMS 4.10.1.2). invokeinterface makes the real check at run time.
bool Context::isAssignable(ValueType from, ValueType to) {
  if (from == to || to.kind == Kind::Top) return true;
  if (to.kind != Kind::Object) return false;
  if (from.kind != Kind::Object) return from.kind == Kind::Null;
  if (isObjectClass(to)) return true;
  if (to.isArray())
    return from.isArray() && hasReferenceElements(from) && hasReferenceElements(to) &&
           isAssignable(elementOf(from), elementOf(to));
  Class* target = classNamed(to);
  if (target == nullptr) return false;
  // An array implements only Cloneable and Serializable. But in type inference, where the specification leaves this
  // open, HotSpot lets an array of primitives pass for any interface, and so do we.
  if (from.isArray() && (!isInferring || hasReferenceElements(from)))
    return target == coreClasses.cloneable || target == coreClasses.serializable;
  if (target->isInterface() || from.isArray()) return target->isInterface();
  Class* source = classNamed(from);
  return source != nullptr && source->isSubtypeOf(*target);
}

// The merge of two types at a join (JVMS 4.10.2.2). The result is Top if they have no common supertype.
ValueType Context::commonSupertype(ValueType first, ValueType second) {
  if (first == second || (second.kind == Kind::Null && first.kind == Kind::Object)) return first;
  if (first.kind == Kind::Null && second.kind == Kind::Object) return second;
  if (first.kind != Kind::Object || second.kind != Kind::Object) return {};
  if (isObjectClass(first) || isObjectClass(second) || first.isArray() != second.isArray())
    return ValueType::anyObject();
  if (first.isArray()) {
    if (!hasReferenceElements(first) || !hasReferenceElements(second)) return ValueType::anyObject();
    return named(
        std::string("[").append(descriptorOfClassName(commonSupertype(elementOf(first), elementOf(second)).name())));
  }
  Class* ancestor = classNamed(first);
  Class* other = classNamed(second);
  if (ancestor == nullptr || other == nullptr) return ValueType::anyObject();
  while (!other->isSubtypeOf(*ancestor)) ancestor = ancestor->superclass;
  return typeForAncestor(*ancestor);
}

// A type is only a name, which the loader of the class being verified resolves. But a common ancestor may come from
// another loader, and its name may mean a different class here, or none. Such an ancestor gets an alias. The alias
// contains a dot, so no class file can spell it.
ValueType Context::typeForAncestor(Class& ancestor) {
  for (const Alias& alias : aliases_) {
    if (alias.meaning == &ancestor) return alias.type;
  }
  std::string_view name = ancestor.name->text();
  if (&ancestor == &holder || name.starts_with("java/") || findLoadedClass(*holder.loader, ancestor.name) == &ancestor)
    return ValueType::named(ancestor.name);
  aliases_.push_back({named(fmt::format("{}.{:#x}", name, lowAddress(&ancestor))), &ancestor});
  return aliases_.back().type;
}

}  // namespace vm::verifier
