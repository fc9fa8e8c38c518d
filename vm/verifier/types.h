// The verification types (JVMS 4.10.1.2), and the context in which one method is verified. A class type is just a name,
// so the verifier loads a class only when it must compare two different names.
#pragma once

#include <fmt/core.h>
#include <optional>

#include <string>
#include <vector>

#include "vm/classfile/bytecode.h"
#include "vm/model/class.h"
#include "vm/runtime/exceptions.h"

namespace vm::verifier {

struct ValueType {
  // The first nine are numbered as in stack maps.
  enum class Kind : uint32_t {
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    Object,
    Uninitialized,
    UpperHalf,
    ReturnAddress
  };

  Kind kind = Kind::Top;
  // For an Object, the address of its name. For an Uninitialized, the bci of its `new`. For a ReturnAddress, the bci to
  // which it returns.
  uint32_t data = 0;

  static ValueType named(const SymbolRef& name) { return {Kind::Object, name.symbol_.address}; }
  static ValueType of(Type primitive);
  static ValueType spentReturnAddress() { return {Kind::ReturnAddress, ~0U}; }  // already used by a ret
  static ValueType abandonedObject() { return {Kind::Uninitialized, ~0U}; }     // may never be initialised
  static ValueType anyObject();
  static ValueType anyThrowable();

  bool operator==(const ValueType&) const = default;
  // The symbol is kept alive by the class being verified, by one of its supertypes, or by the Context.
  [[nodiscard]] SymbolRef symbol() const { return SymbolRef(fromLowAddress<const Symbol>(data)); }
  [[nodiscard]] std::string_view name() const { return symbol()->text(); }
  [[nodiscard]] bool isWide() const { return kind == Kind::Long || kind == Kind::Double; }
  [[nodiscard]] bool isReference() const { return Kind::Null <= kind && kind <= Kind::Uninitialized; }
  [[nodiscard]] bool isArray() const { return kind == Kind::Object && name()[0] == '['; }
  [[nodiscard]] std::string describe() const;
};
using Kind = ValueType::Kind;

// The types of the locals and the operand stack at one instruction. Locals past the end of the vector are Top. A long
// or double is followed by an UpperHalf.
struct TypeState {
  std::vector<ValueType> locals;
  std::vector<ValueType> stack;
  bool thisIsUninitialized = false;

  [[nodiscard]] ValueType local(size_t index) const { return index < locals.size() ? locals[index] : ValueType{}; }
};

void append(std::vector<ValueType>& slots, ValueType type);

// The state that all checks of one method share. Only the first failure is recorded, so a check can continue after a
// failure without testing the results of earlier checks.
class Context {
 public:
  Context(Thread& thread, Class& type, const Method& method);

  template <typename... Args>
  void fail(fmt::format_string<Args...> format, Args&&... args) {
    failWith(errors::kVerify, fmt::vformat(format, fmt::make_format_args(args...)));
  }
  void failWith(ErrorType error, std::string cause);
  [[nodiscard]] bool failed() const { return error_.has_value() || thread.hasException(); }
  Result<> outcome();

  // Charges work against a budget, so that a hostile method cannot take unbounded time or memory. One unit is the
  // copying or merging of one slot. When the budget is used up, verification fails and this returns false.
  // Cheaper steps, such as scanning one slot or testing one handler's range, cost a fraction of a unit.
  bool spend(size_t slots);
  static constexpr size_t kCheapStepsPerUnit = 16;

  ValueType named(std::string_view name) { return ValueType::named(names_.intern(name)); }
  // Returns the type of a Class entry. A hidden class cannot be named, so only its this_class entry refers to it.
  [[nodiscard]] ValueType classAt(uint16_t index) const {
    return index == method.version().thisIndex ? self : ValueType::named(pool.className(index));
  }
  ValueType described(std::string_view descriptor);
  ValueType elementOf(ValueType array) { return described(array.name().substr(1)); }

  [[nodiscard]] TypeState initialState();
  [[nodiscard]] bool isInstructionStart(int at) const { return at >= 0 && at < std::ssize(starts) && starts[at]; }
  [[nodiscard]] ValueType caughtBy(const ExceptionHandler& handler) const;

  // These may load classes.
  Class* classNamed(ValueType type);
  bool isAssignable(ValueType from, ValueType to);
  ValueType commonSupertype(ValueType first, ValueType second);

  Thread& thread;
  Class& holder;
  const Method& method;
  const ConstantPool& pool;
  const ValueType self;
  std::vector<bool> starts;  // whether an instruction starts at each bci
  bool isInferring = false;  // rather than checking against stack maps
  int bci = 0;               // for messages

 private:
  struct Alias {
    ValueType type;
    Class* meaning;
  };

  ValueType typeForAncestor(Class& ancestor);

  SymbolScope names_;
  std::vector<Alias> aliases_;
  std::optional<ErrorType> error_;
  std::string message_;
  size_t spent_ = 0;
};

// Applies an instruction's rule to the state, apart from where it branches to.
void applyInstruction(Context& context, const Bytecode& at, TypeState& state);

void checkAgainstStackMaps(Context& context);
// `original` is the method before its subroutines were inlined.
void inferTypes(Context& context, const Method& original);

}  // namespace vm::verifier
