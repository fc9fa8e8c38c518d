// All that the register allocator knows of a processor: its registers, its calling conventions, and what each
// instruction needs of its operands.
#pragma once

#include <span>

#include "jit/ir/node.h"

namespace jit {

constexpr bool usesFloatRegister(Type type) { return isFloat(type) || isVector(type); }

struct Location {
  enum class Kind : uint8_t { None, Register, Stack, Constant };
  Kind kind = Kind::None;
  int32_t index = 0;  // a register's number, or bytes above the stack pointer

  static constexpr Location inRegister(unsigned number) { return {Kind::Register, static_cast<int32_t>(number)}; }
  static constexpr Location onStack(int32_t offset) { return {Kind::Stack, offset}; }
  [[nodiscard]] bool isRegister() const { return kind == Kind::Register; }
  [[nodiscard]] bool isStack() const { return kind == Kind::Stack; }
  bool operator==(const Location&) const = default;
};

// Where an instruction can read an operand from.
enum class Need : uint8_t {
  Anywhere,   // a register or a stack slot
  Preferred,  // a memory operand will do, but a register is better
  Register,
  Kept,  // a register that is not also the result's
};

constexpr int32_t kStackSlotBytes = 8;
constexpr size_t kMostTemporaries = 3;

using RegisterSet = uint64_t;  // a bit for each register's number

struct CallingConvention {
  std::span<const uint8_t> generalArguments;
  std::span<const uint8_t> floatArguments;
};

// No register survives a call. Registers that are not allocatable are the back end's own, such as its scratch ones.
struct RegisterModel {
  RegisterSet allocatableGeneral;
  RegisterSet allocatableFloat;
  uint8_t thread;
  uint8_t callTarget;      // takes the last input of an indirect call
  CallingConvention java;  // also of runtime functions, which take the thread besides
  CallingConvention leaf;
  Need (*needOf)(const Node* node, size_t input);
  unsigned (*temporariesOf)(const Node* node);  // registers that the node's instructions need for themselves

  [[nodiscard]] const CallingConvention& conventionOf(const Callee& callee) const {
    return callee.kind == CallKind::Leaf ? leaf : java;
  }
};

// Hands out the places of successive arguments. Those on the stack are counted from the caller's stack pointer.
class ArgumentPlaces {
 public:
  explicit ArgumentPlaces(const CallingConvention& convention) : left_(convention) {}

  Location next(Type type) {
    std::span<const uint8_t>& registers = usesFloatRegister(type) ? left_.floatArguments : left_.generalArguments;
    if (registers.empty()) return Location::onStack(std::exchange(stackBytes_, stackBytes_ + kStackSlotBytes));
    return Location::inRegister(std::exchange(registers, registers.subspan(1)).front());
  }
  [[nodiscard]] int32_t stackBytes() const { return stackBytes_; }

 private:
  CallingConvention left_;
  int32_t stackBytes_ = 0;
};

// Visits each input of a call as (value, the place where it is passed). Returns the bytes that go on the stack.
template <typename Visit>
int32_t forEachArgument(const RegisterModel& model, const Node* call, Visit visit) {
  ArgumentPlaces places(model.conventionOf(call->callee()));
  for (size_t i = 0; i < call->inputCount; ++i) {
    const bool isTarget = call->callee().kind == CallKind::Indirect && i + 1 == call->inputCount;
    visit(call->in(i), isTarget ? Location::inRegister(model.callTarget) : places.next(call->in(i)->type));
  }
  return places.stackBytes();
}

}  // namespace jit
