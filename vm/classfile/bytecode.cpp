#include "vm/classfile/bytecode.h"

namespace vm {

constexpr int kSwitchWordBytes = 4;

int Bytecode::varyingLength() const {
  // wide is followed by an opcode and a two-byte local, and for iinc also by a two-byte increment.
  if (rawOp() == Op::Wide) return op() == Op::Iinc ? 6 : 4;
  int words = rawOp() == Op::Tableswitch ? 3 + caseCount() : 2 + 2 * caseCount();
  return switchStart() + kSwitchWordBytes * words - bci_;
}

int Bytecode::local() const {
  Op raw = rawOp();
  if (raw == Op::Wide) return readU2(code_ + bci_ + 2);
  if (isBetween(raw, Op::Iload0, Op::Aload3)) return distance(Op::Iload0, raw) % kShortFormsPerType;
  if (isBetween(raw, Op::Istore0, Op::Astore3)) return distance(Op::Istore0, raw) % kShortFormsPerType;
  return operand(1);
}

int Bytecode::increment() const {
  return rawOp() == Op::Wide ? readS2(code_ + bci_ + 4) : static_cast<int8_t>(operand(2));
}

int Bytecode::constant() const {
  if (rawOp() == Op::Bipush) return static_cast<int8_t>(operand(1));
  return rawOp() == Op::Sipush ? readS2(code_ + bci_ + 1) : distance(Op::Iconst0, rawOp());
}

Type Bytecode::newArrayType() const {
  // Indexed by the atype operand, whose values run from T_BOOLEAN = 4 to T_LONG = 11 (JVMS 6.5, newarray).
  constexpr std::string_view kTypes = "VVVVZCFDBSIJ";
  return operand(1) < kTypes.size() ? static_cast<Type>(kTypes[operand(1)]) : Type::Void;
}

// Offsets are added as unsigned numbers, so that a huge offset in unverified code cannot cause signed overflow.
int Bytecode::target() const {
  OperandFormat format = infoOf(rawOp()).format;
  if (format == OperandFormat::Branch) return bci_ + readS2(code_ + bci_ + 1);
  uint32_t offset = format == OperandFormat::Switch ? switchWord(0) : readS4(code_ + bci_ + 1);
  return static_cast<int>(bci_ + offset);
}

int Bytecode::caseCount() const {
  return rawOp() == Op::Tableswitch ? switchWord(2) - switchWord(1) + 1 : switchWord(1);
}

int32_t Bytecode::caseKey(int index) const {
  return rawOp() == Op::Tableswitch ? switchWord(1) + index : switchWord(2 + 2 * index);
}

int Bytecode::caseTarget(int index) const {
  uint32_t offset = switchWord(rawOp() == Op::Tableswitch ? 3 + index : 3 + 2 * index);
  return static_cast<int>(bci_ + offset);
}

bool Bytecode::isWellFormed() const {
  if (operand(0) >= kOpcodeCount) return false;
  if (rawOp() == Op::Wide) {
    if (bci_ + 1 >= codeLength_ || operand(1) >= kOpcodeCount) return false;
    if (info().format != OperandFormat::Local && info().format != OperandFormat::Increment) return false;
  }
  if (info().format == OperandFormat::Switch) {
    bool isTable = rawOp() == Op::Tableswitch;
    // The words that give the number of cases must be present before they can be read.
    if (switchStart() + (isTable ? 3 : 2) * kSwitchWordBytes > codeLength_) return false;
    int64_t count = isTable ? int64_t{switchWord(2)} - switchWord(1) + 1 : switchWord(1);
    if (count < (isTable ? 1 : 0) || count > codeLength_) return false;
  }
  return nextBci() <= codeLength_;
}

}  // namespace vm
