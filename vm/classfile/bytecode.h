// The table of opcodes, and the Bytecode class, which decodes one instruction. Throughout the VM, a "bci" (bytecode
// index) is the offset of an instruction within its method's code.
#pragma once

#include <array>
#include <cstdint>

#include "vm/classfile/bytes.h"
#include "vm/classfile/descriptor.h"

namespace vm {

enum class Op : uint8_t {
#define OPCODE(name, ...) name,
#include "vm/classfile/opcodes.def"
#undef OPCODE
};

enum class OperandFormat : uint8_t {
  None,
  Byte,
  Short,
  Local,
  Increment,
  PoolByte,
  Pool,
  PoolWide,  // an index and two more bytes
  Dimensions,
  Branch,
  FarBranch,
  Switch,
  Wide,
};

// Where control goes after an instruction. A Branch is conditional and a Jump is not. Exit covers the returns, athrow
// and ret, none of which names a target.
enum class Flow : uint8_t { Next, Branch, Jump, Switch, Subroutine, Exit };

struct OpcodeInfo {
  const char* mnemonic;
  OperandFormat format;
  int8_t pops;
  int8_t pushes;
  Flow flow;
  bool canThrow;
};

inline constexpr OpcodeInfo kOpcodes[] = {
#define OPCODE(name, mnemonic, format, pops, pushes, flow, canThrow) \
  {mnemonic, OperandFormat::format, pops, pushes, Flow::flow, canThrow},
#include "vm/classfile/opcodes.def"
#undef OPCODE
};
constexpr int kOpcodeCount = sizeof(kOpcodes) / sizeof(kOpcodes[0]);

constexpr const OpcodeInfo& infoOf(Op op) { return kOpcodes[static_cast<int>(op)]; }
constexpr bool isBetween(Op op, Op first, Op last) { return first <= op && op <= last; }
constexpr int distance(Op from, Op to) { return static_cast<int>(to) - static_cast<int>(from); }
constexpr Op offsetOp(Op op, int by) { return static_cast<Op>(static_cast<int>(op) + by); }

// The order in which families of opcodes list their types: iload, lload, ...; iaload, ..., saload.
constexpr Type kOpcodeTypes[] = {Type::Int,       Type::Long, Type::Float, Type::Double,
                                 Type::Reference, Type::Byte, Type::Char,  Type::Short};

// Describes an opcode from dup to swap. Each digit stands for a slot that is pushed, and says which of the popped slots
// it copies, with 0 for the deepest. For example, dup_x1 turns `a b` into `b a b`, which is "101".
constexpr std::string_view stackShuffleOf(Op op) {
  constexpr std::string_view kShuffles[] = {"00", "101", "2012", "0101", "12012", "230123", "10"};
  return kShuffles[distance(Op::Dup, op)];
}

// Loads and stores have one-byte forms for the locals 0 to 3, such as iload_0 to iload_3.
constexpr int kShortFormsPerType = 4;

constexpr Op plainFormOf(Op op) {
  if (isBetween(op, Op::Iload0, Op::Aload3)) return offsetOp(Op::Iload, distance(Op::Iload0, op) / kShortFormsPerType);
  if (isBetween(op, Op::Istore0, Op::Astore3))
    return offsetOp(Op::Istore, distance(Op::Istore0, op) / kShortFormsPerType);
  if (op == Op::LdcW) return Op::Ldc;
  if (op == Op::GotoW) return Op::Goto;
  return op == Op::JsrW ? Op::Jsr : op;
}

inline constexpr auto kPlainForms = [] {
  std::array<Op, kOpcodeCount> forms{};
  for (int i = 0; i < kOpcodeCount; ++i) forms[i] = plainFormOf(static_cast<Op>(i));
  return forms;
}();

// A view of one instruction, which must be well formed. It hides variant encodings: for wide, iload_2, ldc_w, goto_w
// and the like, op() returns the plain opcode. Only ldc2_w stays distinct, because it pushes two slots.
//
//   for (Bytecode at(code, 0); !at.atEnd(); at = at.next()) ...
class Bytecode {
 public:
  Bytecode(Bytes code, int bci) : code_(code.data()), codeLength_(static_cast<int>(code.size())), bci_(bci) {}

  [[nodiscard]] int bci() const { return bci_; }
  [[nodiscard]] bool atEnd() const { return bci_ >= codeLength_; }
  [[nodiscard]] int length() const {
    static constexpr uint8_t kLengths[] = {1, 2, 3, 2, 3, 2, 3, 5, 4, 3, 5, 0, 0};  // by OperandFormat; 0 if it varies
    const int fixed = kLengths[static_cast<int>(infoOf(rawOp()).format)];
    return fixed != 0 ? fixed : varyingLength();
  }
  [[nodiscard]] int nextBci() const { return bci_ + length(); }
  [[nodiscard]] Bytecode next() const { return {Bytes(code_, codeLength_), nextBci()}; }

  [[nodiscard]] Op rawOp() const { return static_cast<Op>(code_[bci_]); }
  [[nodiscard]] Op op() const { return rawOp() == Op::Wide ? static_cast<Op>(operand(1)) : kPlainForms[operand(0)]; }
  [[nodiscard]] const OpcodeInfo& info() const { return infoOf(op()); }
  [[nodiscard]] bool fallsThrough() const { return info().flow == Flow::Next || info().flow == Flow::Branch; }

  [[nodiscard]] int local() const;      // loads, stores, iinc, ret
  [[nodiscard]] int increment() const;  // iinc
  [[nodiscard]] int constant() const;   // iconst_<n>, bipush, sipush
  [[nodiscard]] uint16_t poolIndex() const { return rawOp() == Op::Ldc ? operand(1) : readU2(code_ + bci_ + 1); }
  [[nodiscard]] int dimensions() const { return operand(3); }
  [[nodiscard]] Type newArrayType() const;  // Void if the operand is not a valid type code
  [[nodiscard]] uint8_t operand(int offset) const { return code_[bci_ + offset]; }
  [[nodiscard]] int target() const;  // branches; for a switch, its default

  [[nodiscard]] int caseCount() const;
  [[nodiscard]] int32_t caseKey(int index) const;  // keys are in ascending order
  [[nodiscard]] int caseTarget(int index) const;

  // Visits the targets of a branch, jump or switch. Falling through to the next instruction does not count.
  template <typename F>
  void forEachTarget(F&& visit) const {
    Flow flow = info().flow;
    if (flow == Flow::Next || flow == Flow::Exit) return;
    visit(target());
    if (flow != Flow::Switch) return;
    for (int i = 0, count = caseCount(); i < count; ++i) visit(caseTarget(i));
  }

  // Whether the opcode exists and all its operands lie within the code. Call this first on code that is not verified.
  [[nodiscard]] bool isWellFormed() const;

 private:
  [[nodiscard]] int varyingLength() const;
  // A switch's operands are four-byte words, which are aligned relative to the start of the code. The words are:
  //   tableswitch    default, lowest key, highest key, then an offset for each key
  //   lookupswitch   default, number of cases, then a key and an offset for each case
  [[nodiscard]] int switchStart() const { return (bci_ + 4) & ~3; }
  [[nodiscard]] int32_t switchWord(int index) const { return readS4(code_ + switchStart() + size_t{4} * index); }

  const uint8_t* code_;
  int codeLength_;
  int bci_;
};

}  // namespace vm
