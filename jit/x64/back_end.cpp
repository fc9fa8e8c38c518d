// Describes x86-64 to the shared parts of the compiler.
#include "jit/x64/back_end.h"

#include "gc/alignment.h"
#include "jit/x64/registers.h"
#include "jit/x64/vector_forms.h"

namespace jit {
namespace {

Need needOf(const Node* node, size_t input) {
  if (node->hasCondition() && input < 2) {
    // A comparison can read one operand from memory: the second, or else the first if that is an integer and the second
    // is a constant.
    const bool mayBeInMemory = input == 1 || (node->in(1)->isConst() && !isFloat(node->in(0)->type));
    return mayBeInMemory ? Need::Preferred : Need::Register;
  }
  if (isTwoOperandArithmetic(node))
    return input == 1 || (isInteger(node->type) && node->in(1)->isConst()) ? Need::Preferred : Need::Register;
  switch (node->op) {
    case Op::Call:
    case Op::SlowCall:
    case Op::Return:
    case Op::Unwind:
    case Op::Deopt:
    case Op::Copy:
    case Op::Blackhole:
    case Op::VectorConst:
      return Need::Anywhere;
    case Op::CopyArray:
      return Need::Preferred;
    case Op::Machine:
      return input == memoryInputOf(node) ? Need::Preferred : Need::Register;
    case Op::Gather:
    case Op::Mismatch:
      return Need::Kept;
    default:
      return Need::Register;
  }
}

unsigned temporariesOf(const Node* node) {
  if (node->is(Op::CopyArray)) return 3;
  if (node->is(Op::Mismatch)) return 2;
  const bool usesRdx = node->is(Op::Div) || node->is(Op::Rem) || node->is(Op::MulHigh) || node->is(Op::MulHighUnsigned);
  if (usesRdx && isInteger(node->type)) return 1;
  return needsTemporaryForAddress(node) ? 1 : 0;
}

}  // namespace

bool isExtendingLoad(const Node* load) {
  const Access access = load->place().access;
  return isNarrowerThanInt(access) || access == Access::U32 || (access == Access::I32 && load->type == Type::I64);
}

bool needsTemporaryForAddress(const Node* node) {
  if (gc::isNarrow()) return false;
  const bool isAtomic =
      node->is(Op::CompareAndSet) || node->is(Op::CompareExchange) || node->is(Op::Exchange) || node->is(Op::FetchAdd);
  return isAtomic && node->base()->type == Type::Ref;
}

bool isTwoOperandArithmetic(const Node* node) {
  switch (node->op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::And:
    case Op::Or:
    case Op::Xor:
      return true;
    case Op::Div:
      return !isInteger(node->type);
    default:
      return false;
  }
}

constinit const RegisterModel kX64Registers{
    .allocatableGeneral = ((1U << kFirstXmm) - 1) & ~(1U << kRax | 1U << kRsp | 1U << kR15),
    .allocatableFloat = (1U << kScratchXmm) - (1U << kFirstXmm),
    .thread = kR15,
    .callTarget = kR11,
    .java = {kArgumentRegisters, kXmmArgumentRegisters},
    .leaf = {kCArgumentRegisters, kXmmArgumentRegisters},
    .needOf = needOf,
    .temporariesOf = temporariesOf,
};

constinit const BackEnd kX64{hasVectorInstructions, kX64Registers, selectInstructions, emitCode, disassemble};

}  // namespace jit
