#include "vm/redefinition/same_code.h"

#include <algorithm>

#include "vm/classfile/bytecode.h"
#include "vm/linking/method_handles.h"
#include "vm/model/class.h"

namespace vm {
namespace {

// Compares an entry of one version's constant pool with an entry of another's.
class ConstantComparer {
 public:
  ConstantComparer(const Class& first, const Class& second) : first_(first), second_(second) {}

  bool areSame(uint16_t one, uint16_t other) {
    const ConstantPool& pool = first_.pool;
    const ConstantPool& otherPool = second_.pool;
    if (pool.tag(one) != otherPool.tag(other)) return false;
    switch (pool.tag(one)) {
      case Tag::Invalid:
        return true;
      case Tag::Utf8:
        return pool.text(one) == otherPool.text(other);
      case Tag::Integer:
      case Tag::Float:
        return pool.bits32(one) == otherPool.bits32(other);
      case Tag::Long:
      case Tag::Double:
        return pool.bits64(one) == otherPool.bits64(other);
      case Tag::Class:
      case Tag::String:
      case Tag::MethodType:
        return areSame(pool.first(one), otherPool.first(other));
      case Tag::MethodHandle:
        return pool.handleKind(one) == otherPool.handleKind(other) &&
               areSame(pool.handleMemberIndex(one), otherPool.handleMemberIndex(other));
      case Tag::Dynamic:
      case Tag::InvokeDynamic:
        return haveSameBootstrap(one, other) && areSame(pool.second(one), otherPool.second(other));
      default:
        return areSame(pool.first(one), otherPool.first(other)) && areSame(pool.second(one), otherPool.second(other));
    }
  }

 private:
  // Dynamic constants may be each other's arguments, even in a cycle. Past this many, two methods count as different.
  static constexpr int kMostNestedConstants = 200;

  bool haveSameBootstrap(uint16_t one, uint16_t other) {
    if (first_.pool.tag(one) == Tag::Dynamic && ++nestedConstants_ > kMostNestedConstants) return false;
    ByteReader in = bootstrapEntryOf(first_, one);
    ByteReader otherIn = bootstrapEntryOf(second_, other);
    if (!areSame(in.u2(), otherIn.u2())) return false;
    int arguments = in.u2();
    if (arguments != otherIn.u2()) return false;
    while (arguments > 0 && areSame(in.u2(), otherIn.u2())) --arguments;
    return arguments == 0;
  }

  const Class& first_;
  const Class& second_;
  int nestedConstants_ = 0;
};

bool namesConstant(const Bytecode& at) {
  const OperandFormat format = at.info().format;
  return format == OperandFormat::PoolByte || format == OperandFormat::Pool || format == OperandFormat::PoolWide ||
         format == OperandFormat::Dimensions;
}

// The tables of lines and locals would not fit a body that linking has renumbered for another class file.
bool isAsInClassFile(const Method& body) { return body.originalBcis == nullptr && body.originalLocals == nullptr; }

}  // namespace

bool haveSameCode(const Method& first, const Method& second) {
  if (first.access.bits != second.access.bits || first.codeLength != second.codeLength) return false;
  if (first.maxLocals != second.maxLocals || !isAsInClassFile(first) || !isAsInClassFile(second)) return false;
  ConstantComparer constants(first.version(), second.version());
  for (Bytecode at(first.code(), 0); !at.atEnd(); at = at.next()) {
    const Bytecode other(second.code(), at.bci());
    if (at.rawOp() != other.rawOp() || at.length() != other.length()) return false;
    if (namesConstant(at) && !constants.areSame(at.poolIndex(), other.poolIndex())) return false;
    constexpr int kOpcodeAndIndexBytes = 3;
    for (int offset = namesConstant(at) ? kOpcodeAndIndexBytes : 1; offset < at.length(); ++offset) {
      if (at.operand(offset) != other.operand(offset)) return false;
    }
  }
  return std::ranges::equal(first.handlers(), second.handlers(), [&](const auto& one, const auto& other) {
    return one.start == other.start && one.end == other.end && one.handler == other.handler &&
           constants.areSame(one.typeIndex, other.typeIndex);
  });
}

}  // namespace vm
