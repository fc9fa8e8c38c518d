// Comparisons, branches, guards and switches.
#include "jit/codegen/switches.h"
#include "jit/x64/emitter.h"

namespace jit {

using x86::CondCode;

// Sets the flags, and returns the condition code to test. Equality of floats takes two flags, and so cannot use this.
CondCode Emitter::emitCompare(Cond cond) {
  if (isFloat(node_->in(0)->type)) {
    const InstId compare = node_->in(0)->type == Type::F64 ? Inst::kIdVucomisd : Inst::kIdVucomiss;
    emit(compare, xmm(0), operand(1));  // instruction selection has turned "less" into "greater"
    switch (cond) {
      case Cond::Gt:
        return CondCode::kA;
      case Cond::Le:
        return CondCode::kBE;
      case Cond::OrderedGe:
        return CondCode::kAE;
      case Cond::UnorderedLt:
        return CondCode::kB;
      default:
        return cond == Cond::Eq ? CondCode::kE : CondCode::kNE;
    }
  }
  Operand left = operand(0);
  const Operand right = operand(1);
  if (isOverflowTest(cond)) return emitOverflowTest(cond, left, right);
  if (left.isMem() && right.isMem()) {
    const x86::Gp scratch = general(Location::inRegister(kRax), node_->in(0)->type);
    mov(scratch, left.as<x86::Mem>());
    left = scratch;
  }
  if (cond == Cond::NoBits || cond == Cond::SomeBits) {
    right.isMem() ? emit(Inst::kIdTest, right, left) : emit(Inst::kIdTest, left, right);
    return cond == Cond::NoBits ? CondCode::kE : CondCode::kNE;
  }
  left.isReg() && node_->in(1)->isConst(0) ? emit(Inst::kIdTest, left, left) : emit(Inst::kIdCmp, left, right);
  static constexpr CondCode kCodes[] = {CondCode::kE,  CondCode::kNE, CondCode::kL,  CondCode::kGE, CondCode::kG,
                                        CondCode::kLE, CondCode::kB,  CondCode::kAE, CondCode::kA,  CondCode::kBE};
  return kCodes[static_cast<size_t>(cond)];
}

void Emitter::jumpIf(Cond cond, const Label& target) {
  const CondCode code = emitCompare(cond);
  if (!isFloat(node_->in(0)->type) || (cond != Cond::Eq && cond != Cond::Ne)) {
    j(code, target);
    return;
  }
  const Label skip = newLabel();
  cond == Cond::Eq ? short_().jp(skip) : jp(target);
  j(code, target);
  bind(skip);
}

void Emitter::emitBranch() {
  const Block* taken = node_->block->successors[0];
  const Block* other = node_->block->successors[1];
  Cond cond = node_->cond();
  if (skipEmpty(taken) == nextBlock_ || (skipEmpty(other) != nextBlock_ && other->likelihood > taken->likelihood)) {
    std::swap(taken, other);
    cond = negate(cond);
  }
  jumpIf(cond, labelOf(taken));
  jumpTo(other);
}

void Emitter::emitGuard() {
  jumpIf(negate(node_->cond()), outOfLine([this] { deoptimize(node_->speculation().reason); }));
  // Stress must not fail a guard on a helper's result: the interpreter would repeat work that the helper has done.
  if (options_.stressCountdown == nullptr ||
      (node_->speculation().reason == Reason::Intrinsic && node_->in(0)->is(Op::Call)))
    return;
  dec(x86::ptr_abs(vm::lowAddress(options_.stressCountdown), 4));
  jle(outOfLine([this] { deoptimize(Reason::Uncounted); }));
}

void Emitter::emitDeopt() {
  if (node_->inputCount != 0) move(Location::inRegister(kRax), locationOf(node_->in(0)), Type::Ref, node_->in(0));
  deoptimize(node_->speculation().reason);
  int3();
}

void Emitter::emitJumpTable(std::span<const SwitchCase> cases) {
  const int32_t low = cases[1].first;
  const Label table = outOfLine([=, this] {
    for (size_t i = 1; i + 1 < cases.size(); ++i) {
      for (int32_t key = cases[i].first; key < cases[i + 1].first; ++key) {
        addresses_.emplace_back(offset(), labelOf(cases[i]));
        dd(0);
      }
    }
  });
  const Label outside = outOfLine([=, this] {
    cmp(gp(0), low);
    jl(labelOf(cases.front()));
    jmp(labelOf(cases.back()));
  });
  const x86::Gp key = low == 0 ? gp(0) : x86::Gp(x86::eax);
  if (low != 0) lea(key, x86::ptr(gp(0).r64(), static_cast<int32_t>(0U - low)));
  cmp(key, innerKeyCount(cases));
  jae(outside);
  mov(x86::eax, x86::ptr_abs(0, key.r64(), 2, 4));
  addresses_.emplace_back(offset() - 4, table);
  jmp(x86::rax);
}

void Emitter::emitSwitch(std::span<const SwitchCase> cases) {
  switch (nextSwitchStep(cases)) {
    case SwitchStep::Table:
      return emitJumpTable(cases);
    case SwitchStep::Equality:
      cmp(gp(0), cases[1].first);
      je(labelOf(cases[1]));
      [[fallthrough]];
    case SwitchStep::Jump:
      jmp(labelOf(cases.front()));
      return;
    case SwitchStep::Split:
      break;
  }
  const std::span<const SwitchCase> upper = cases.subspan(cases.size() / 2);
  const Label inUpper = upper.size() == 1 ? labelOf(upper.front()) : newLabel();
  cmp(gp(0), upper.front().first);
  jge(inUpper);
  emitSwitch(cases.first(cases.size() / 2));
  if (upper.size() == 1) return;
  bind(inUpper);
  emitSwitch(upper);
}

}  // namespace jit
