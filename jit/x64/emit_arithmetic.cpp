// Operations on scalars.
#include "jit/x64/emitter.h"

namespace jit {

static int roundingImmediate(RoundingMode mode) {
  constexpr int kSuppressInexact = 8;
  static_assert(static_cast<int>(RoundingMode::Down) == 1 && static_cast<int>(RoundingMode::Up) == 2);
  return static_cast<int>(mode) | kSuppressInexact;
}

// A multiplication takes three cycles. By a neighbour of a power of two, as in hash codes, a shift and a sum take less.
bool Emitter::emitProductAsSum(const x86::Gp& value, int64_t factor) {
  if (factor == 3 || factor == 5 || factor == 9) {
    lea(out(), x86::ptr(value.r64(), value.r64(), std::countr_zero<uint64_t>(factor - 1)));
    return true;
  }
  const bool isBelowPower = std::has_single_bit<uint64_t>(factor + 1);
  if (factor < 3 || !(isBelowPower || std::has_single_bit<uint64_t>(factor - 1))) return false;
  const x86::Gp product = out() == value ? general(Location::inRegister(kRax), node_->type) : out();
  mov(product, value);
  shl(product, std::countr_zero<uint64_t>(isBelowPower ? factor + 1 : factor - 1));
  isBelowPower ? sub(product, value) : add(product, value);
  if (product != out()) mov(out(), product);
  return true;
}

// Does the arithmetic in the scratch register, only for its flags. One operand may be addressed through that register,
// so that one is read first.
x86::CondCode Emitter::emitOverflowTest(Cond cond, Operand left, Operand right) {
  const x86::Gp scratch = general(Location::inRegister(kRax), node_->in(0)->type);
  if (!right.isImm() && left.isReg()) std::swap(left, right);
  if (left != scratch) emit(Inst::kIdMov, scratch, left);
  if (positiveOf(cond) == Cond::SumFits) {
    emit(Inst::kIdAdd, scratch, right);
  } else {
    right.isImm() ? emit(Inst::kIdImul, scratch, scratch, right) : emit(Inst::kIdImul, scratch, right);
  }
  return isPositive(cond) ? x86::CondCode::kNO : x86::CondCode::kO;
}

void Emitter::emitIntegerBinary(InstId instruction) {
  const x86::Gp target = out();
  Operand left = operand(0);
  Operand right = operand(1);
  auto reads = [&](const Operand& source) {
    if (!source.isMem()) return source.isReg() && source.id() == target.id();
    const auto& memory = source.as<x86::Mem>();
    return (memory.hasBaseReg() && memory.baseId() == target.id()) ||
           (memory.hasIndex() && memory.indexId() == target.id());
  };
  if (left != target && reads(right) && node_->hasEffect(kCommutative)) std::swap(left, right);
  if (node_->is(Op::Add) && left.isReg() && left != target && !right.isMem()) {
    const x86::Gp base = left.as<x86::Gp>().r64();
    lea(target,
        right.isImm() ? x86::ptr(base, right.as<Imm>().valueAs<int32_t>()) : x86::ptr(base, right.as<x86::Gp>().r64()));
  } else if (node_->is(Op::Mul) && right.isImm()) {
    if (!left.isReg() || !emitProductAsSum(left.as<x86::Gp>(), right.as<Imm>().value()))
      emit(Inst::kIdImul, target, left, right);
  } else if (left != target && reads(right)) {  // a subtraction
    emit(Inst::kIdMov, target, right);
    neg(target);
    emit(Inst::kIdAdd, target, left);
  } else {
    if (left != target) emit(Inst::kIdMov, target, left);
    emit(instruction, target, right);
  }
}

void Emitter::emitShift() {
  const Op op = node_->op;
  const unsigned width = node_->type == Type::I64 ? 64 : 32;
  const Node* count = node_->in(1);
  if (count->isConst() && op == Op::Rol) {
    rorx(out(), gp(0), (width - count->bits()) & (width - 1));
  } else if (count->isConst()) {
    if (out() != gp(0)) mov(out(), gp(0));
    emit(op == Op::Shl ? Inst::kIdShl : (op == Op::Sar ? Inst::kIdSar : Inst::kIdShr), out(),
         Imm(count->bits() & (width - 1)));
  } else {
    VM_CHECK(isShift(op));
    emit(op == Op::Shl ? Inst::kIdShlx : (op == Op::Sar ? Inst::kIdSarx : Inst::kIdShrx), out(), gp(0),
         general(locationOf(count), node_->type));
  }
}

// These instructions use rdx, whose value waits in a temporary.
void Emitter::emitDivide() {
  const bool isLong = node_->type == Type::I64;
  const bool divides = node_->is(Op::Div) || node_->is(Op::Rem);
  const x86::Gp low = general(Location::inRegister(kRax), node_->type);
  const x86::Gp high = general(Location::inRegister(kRdx), node_->type);
  const x86::Gp saved = temporary(0).r64();
  const Label done = newLabel();
  mov(low, gp(0));
  if (divides) {
    cmp(gp(1), -1);  // the least integer would overflow
    je(outOfLine([=, this] {
      node_->is(Op::Div) ? neg(low) : xor_(low, low);
      mov(out(), low);
      jmp(done);
    }));
  }
  if (saved != x86::rdx) mov(saved, x86::rdx);
  const x86::Gp right = gp(1) == high ? sized(saved, isLong ? 3 : 2) : gp(1);
  if (divides) isLong ? cqo() : cdq();
  emit(divides ? Inst::kIdIdiv : (node_->is(Op::MulHigh) ? Inst::kIdImul : Inst::kIdMul), high, low, right);
  mov(out(), node_->is(Op::Div) ? low : high);
  if (out() != high && saved != x86::rdx) mov(x86::rdx, saved);
  bind(done);
}

void Emitter::emitExtend(const Operand& source, Access access) {
  const bool isSigned = access == Access::I8 || access == Access::I16;
  if (access == Access::U32) {
    emit(Inst::kIdMov, out().r32(), source);
  } else if (access == Access::I32) {
    emit(Inst::kIdMovsxd, out().r64(), source);
  } else {
    emit(isSigned ? Inst::kIdMovsx : Inst::kIdMovzx, out().r32(), source);
  }
}

void Emitter::emitIntegerOperation() {
  switch (node_->op) {
    case Op::Add:
      return emitIntegerBinary(Inst::kIdAdd);
    case Op::Sub:
      return emitIntegerBinary(Inst::kIdSub);
    case Op::Mul:
      return emitIntegerBinary(Inst::kIdImul);
    case Op::And:
      return emitIntegerBinary(Inst::kIdAnd);
    case Op::Or:
      return emitIntegerBinary(Inst::kIdOr);
    case Op::Xor:
      return emitIntegerBinary(Inst::kIdXor);
    case Op::Shl:
    case Op::Sar:
    case Op::Shr:
    case Op::Rol:
      return emitShift();
    case Op::Div:
    case Op::Rem:
    case Op::MulHigh:
    case Op::MulHighUnsigned:
      return emitDivide();
    case Op::Min:
    case Op::Max: {
      const x86::Gp other = out() == gp(1) ? gp(0) : gp(1);
      if (out() != gp(0) && out() != gp(1)) mov(out(), gp(0));
      cmp(out(), other);
      node_->is(Op::Min) ? cmovg(out(), other) : cmovl(out(), other);
      break;
    }
    case Op::Neg:
    case Op::ByteSwap:
      if (out() != gp(0)) mov(out(), gp(0));
      node_->is(Op::Neg) ? neg(out()) : bswap(out());
      break;
    case Op::Abs: {
      const x86::Gp negated = general(Location::inRegister(kRax), node_->type);
      mov(negated, gp(0));
      if (out() != gp(0)) mov(out(), gp(0));
      neg(negated);
      cmovns(out(), negated);
      break;
    }
    case Op::LeadingZeros:
      lzcnt(general(result(), node_->in(0)->type), gp(0));
      break;
    case Op::TrailingZeros:
      tzcnt(general(result(), node_->in(0)->type), gp(0));
      break;
    case Op::BitCount:
      popcnt(general(result(), node_->in(0)->type), gp(0));
      break;
    case Op::BitSwap: {
      constexpr uint64_t kMirrorMatrix = 0x8040'2010'0804'0201;
      vmovq(x86::xmm15, gp(0).r64());
      vgf2p8affineqb(x86::xmm15, x86::xmm15, pooledMask(kMirrorMatrix), 0);
      vmovq(out().r64(), x86::xmm15);
      break;
    }
    case Op::GatherBits:
      pext(out(), gp(0), gp(1));
      break;
    case Op::ScatterBits:
      pdep(out(), gp(0), gp(1));
      break;
    case Op::ToHalf:
      vcvtps2ph(x86::xmm15, xmm(0), static_cast<int>(RoundingMode::ToEven));
      vmovd(out(), x86::xmm15);
      movsx(out(), out().r16());
      break;
    case Op::Extend:
      return emitExtend(sized(gp(0), sizeShiftOf(node_->extension().from)), node_->extension().from);
    case Op::Bitcast:
      return move(result(), locationOf(node_->in(0)), node_->type);
    case Op::Encode:
      rorx(out().r64(), gp(0), gc::referenceShift);
      break;
    case Op::Decode:
      return decode(out(), gp(0));
    case Op::AddScaled:
      lea(out(), x86::ptr(gp(0).r64(), gp(1).r64(), node_->scaling().scale));
      break;
    default:
      port::fatal("no instruction for operation {} on integers", static_cast<int>(node_->op));
  }
}

// The instruction is wrong only for NaN and for zeros of different signs, and both compare as equal.
void Emitter::emitFloatExtreme() {
  const bool isDouble = node_->type == Type::F64;
  const bool isMin = node_->is(Op::Min);
  const Label done = newLabel();
  emit(isDouble ? Inst::kIdVucomisd : Inst::kIdVucomiss, xmm(0), xmm(1));
  je(outOfLine([=, this] {
    const Label unordered = newLabel();
    short_().jp(unordered);
    emit(isMin ? Inst::kIdVorps : Inst::kIdVandps, outXmm(), xmm(0), xmm(1));
    jmp(done);
    bind(unordered);
    emit(isDouble ? Inst::kIdVaddsd : Inst::kIdVaddss, outXmm(), xmm(0), xmm(1));
    jmp(done);
  }));
  emit(isMin ? (isDouble ? Inst::kIdVminsd : Inst::kIdVminss) : (isDouble ? Inst::kIdVmaxsd : Inst::kIdVmaxss),
       outXmm(), xmm(0), xmm(1));
  bind(done);
}

void Emitter::emitFloatOperation() {
  const bool isDouble = node_->type == Type::F64;
  const uint64_t signs = signBits(isDouble);
  auto binary = [&](InstId forFloat, InstId forDouble) {
    emit(isDouble ? forDouble : forFloat, outXmm(), xmm(0), operand(1));
  };
  switch (node_->op) {
    case Op::Add:
      return binary(Inst::kIdVaddss, Inst::kIdVaddsd);
    case Op::Sub:
      return binary(Inst::kIdVsubss, Inst::kIdVsubsd);
    case Op::Mul:
      return binary(Inst::kIdVmulss, Inst::kIdVmulsd);
    case Op::Div:
      return binary(Inst::kIdVdivss, Inst::kIdVdivsd);
    case Op::Min:
    case Op::Max:
      return emitFloatExtreme();
    case Op::Neg:
      vxorps(outXmm(), xmm(0), pooledMask(signs));
      break;
    case Op::Abs:
      vandps(outXmm(), xmm(0), pooledMask(~signs));
      break;
    case Op::CopySign:  // flips the sign if the two differ in it
      vxorps(x86::xmm15, xmm(0), xmm(1));
      vandps(x86::xmm15, x86::xmm15, pooledMask(signs));
      vxorps(outXmm(), xmm(0), x86::xmm15);
      break;
    case Op::FromHalf:
      vmovd(x86::xmm15, gp(0));
      vcvtph2ps(outXmm(), x86::xmm15);
      break;
    case Op::Sqrt:
      emit(isDouble ? Inst::kIdVsqrtsd : Inst::kIdVsqrtss, outXmm(), xmm(0), xmm(0));
      break;
    case Op::Round:
      vroundsd(outXmm(), xmm(0), xmm(0), roundingImmediate(node_->rounding().mode));
      break;
    case Op::Fma:
      vmovaps(x86::xmm15, xmm(2));
      emit(isDouble ? Inst::kIdVfmadd231sd : Inst::kIdVfmadd231ss, x86::xmm15, xmm(0), xmm(1));
      vmovaps(outXmm(), x86::xmm15);
      break;
    case Op::Bitcast:
      return move(result(), locationOf(node_->in(0)), node_->type);
    default:
      port::fatal("no instruction for operation {} on floats", static_cast<int>(node_->op));
  }
}

// The instruction gives the least integer for whatever is out of range; Java wants 0 for NaN, and saturation.
void Emitter::emitFloatToInteger() {
  const bool isDouble = node_->in(0)->type == Type::F64;
  const Label done = newLabel();
  emit(isDouble ? Inst::kIdVcvttsd2si : Inst::kIdVcvttss2si, out(), xmm(0));
  cmp(out(), 1);
  jo(outOfLine([=, this] {
    const Label ordered = newLabel();
    vxorps(x86::xmm15, x86::xmm15, x86::xmm15);
    emit(isDouble ? Inst::kIdVucomisd : Inst::kIdVucomiss, xmm(0), x86::xmm15);
    short_().jnp(ordered);
    xor_(out(), out());
    jmp(done);
    bind(ordered);
    jb(done);
    not_(out());
    jmp(done);
  }));
  bind(done);
}

void Emitter::emitConvert() {
  const Type from = node_->in(0)->type;
  const Type to = node_->type;
  if (isFloat(from) && isFloat(to)) {
    emit(to == Type::F64 ? Inst::kIdVcvtss2sd : Inst::kIdVcvtsd2ss, outXmm(), xmm(0), xmm(0));
  } else if (isFloat(from)) {
    emitFloatToInteger();
  } else if (isFloat(to)) {
    vxorps(outXmm(), outXmm(), outXmm());
    emit(to == Type::F64 ? Inst::kIdVcvtsi2sd : Inst::kIdVcvtsi2ss, outXmm(), outXmm(), gp(0));
  } else if (to == Type::I64) {
    movsxd(out(), gp(0));
  } else {
    mov(out(), gp(0).r32());
  }
}

void Emitter::emitThreeWay() {
  const Label done = newLabel();
  if (isFloat(node_->in(0)->type)) {
    emit(node_->in(0)->type == Type::F64 ? Inst::kIdVucomisd : Inst::kIdVucomiss, xmm(0), xmm(1));
    mov(out(), int32_t{node_->threeWay().ifUnordered});
    short_().jp(done);
    seta(x86::al);
    setb(out().r8());
  } else {
    cmp(gp(0), gp(1));
    setg(x86::al);
    setl(out().r8());
  }
  sub(x86::al, out().r8());
  movsx(out(), x86::al);
  bind(done);
}

void Emitter::emitSelect() {
  x86::CondCode code = emitCompare(node_->cond());
  const Node* chosen = node_->in(2);
  const Node* otherwise = node_->in(3);
  if (chosen->isConst()) {  // instruction selection leaves only 1 and 0
    set(code, x86::al);
    movzx(out().r32(), x86::al);
    return;
  }
  if (locationOf(chosen) == result()) {
    std::swap(chosen, otherwise);
    code = x86::negateCond(code);
  }
  move(result(), locationOf(otherwise), node_->type);
  cmov(code, out(), general(locationOf(chosen), node_->type));
}

}  // namespace jit
