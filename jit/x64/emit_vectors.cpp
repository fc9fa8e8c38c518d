// AVX2: the operations of vectorised loops, and the copying and comparing of arrays.
#include "jit/x64/emitter.h"

namespace jit {

static asmjit::InstId vectorInstruction(Op op, Access lane) {
  // By lane: 8, 16, 32 and 64 bits, float, double.
  using Row = std::array<asmjit::InstId, 6>;
  using namespace Inst;  // NOLINT(google-build-using-namespace): a table of instruction names
  const size_t column = lane == Access::F32 ? 4 : (lane == Access::F64 ? 5 : sizeShiftOf(lane));
  switch (op) {
    case Op::Add:
      return Row{kIdVpaddb, kIdVpaddw, kIdVpaddd, kIdVpaddq, kIdVaddps, kIdVaddpd}[column];
    case Op::Sub:
      return Row{kIdVpsubb, kIdVpsubw, kIdVpsubd, kIdVpsubq, kIdVsubps, kIdVsubpd}[column];
    case Op::Mul:
      return Row{0, kIdVpmullw, kIdVpmulld, 0, kIdVmulps, kIdVmulpd}[column];
    case Op::Div:
      return Row{0, 0, 0, 0, kIdVdivps, kIdVdivpd}[column];
    case Op::And:
      return kIdVpand;
    case Op::Or:
      return kIdVpor;
    case Op::Xor:
      return kIdVpxor;
    case Op::Shl:
      return Row{0, kIdVpsllw, kIdVpslld, kIdVpsllq, 0, 0}[column];
    case Op::Shr:
      return Row{0, kIdVpsrlw, kIdVpsrld, kIdVpsrlq, 0, 0}[column];
    case Op::Sar:
      return Row{0, kIdVpsraw, kIdVpsrad, 0, 0, 0}[column];
    case Op::Min:
      return Row{0, 0, kIdVpminsd, 0, kIdVminps, kIdVminpd}[column];
    case Op::Max:
      return Row{0, 0, kIdVpmaxsd, 0, kIdVmaxps, kIdVmaxpd}[column];
    case Op::Abs:
      return Row{0, 0, kIdVpabsd, 0, kIdVandps, kIdVandps}[column];
    case Op::Neg:
      return Row{0, 0, 0, 0, kIdVxorps, kIdVxorps}[column];
    case Op::Convert:
      return Row{0, 0, 0, 0, kIdVcvtdq2ps, 0}[column];
    case Op::Sqrt:
      return Row{0, 0, 0, 0, kIdVsqrtps, kIdVsqrtpd}[column];
    case Op::Broadcast:
      return Row{
          kIdVpbroadcastb, kIdVpbroadcastw, kIdVpbroadcastd, kIdVpbroadcastq, kIdVbroadcastss, kIdVbroadcastsd}[column];
    default:
      return 0;
  }
}

bool hasVectorInstruction(Op op, Access lane) { return vectorInstruction(op, lane) != 0; }

void Emitter::emitVectorOperation() {
  const InstId instruction = vectorInstruction(node_->op, node_->lanes().lane);
  const x86::Ymm target = outXmm().ymm();
  if (node_->is(Op::Broadcast)) {
    const bool inXmm = isFloat(node_->in(0)->type);
    if (!inXmm) vmovq(outXmm(), gp(0).r64());
    emit(instruction, target, inXmm ? xmm(0) : outXmm());
  } else if (instruction == Inst::kIdVandps || instruction == Inst::kIdVxorps) {
    const uint64_t signs = signBits(node_->lanes().lane == Access::F64);
    emit(instruction, target, xmm(0).ymm(), pooledMask(node_->is(Op::Neg) ? signs : ~signs));
  } else if ((node_->is(Op::Min) || node_->is(Op::Max)) && isFloat(typeOf(node_->lanes().lane))) {
    // For a NaN or two zeros the instruction gives its second operand, so both orders are combined.
    constexpr int kUnordered = 3;
    const x86::Mem eitherIsNaN = x86::ymmword_ptr(x86::rsp, -32);
    const x86::Ymm a = xmm(0).ymm();
    const x86::Ymm b = xmm(1).ymm();
    emit(node_->lanes().lane == Access::F64 ? Inst::kIdVcmppd : Inst::kIdVcmpps, x86::ymm15, a, b, Imm(kUnordered));
    vmovups(eitherIsNaN, x86::ymm15);
    emit(instruction, x86::ymm15, a, b);
    emit(instruction, target, b, a);
    emit(node_->is(Op::Min) ? Inst::kIdVorps : Inst::kIdVandps, target, target, x86::ymm15);
    vorps(target, target, eitherIsNaN);
  } else if (node_->inputCount == 1) {
    emit(instruction, target, xmm(0).ymm());
  } else {
    emit(instruction, target, xmm(0).ymm(), operand(1));
  }
}

// Halves the vector until one lane is left.
void Emitter::emitReduce() {
  const InstId instruction = vectorInstruction(node_->reduction().combiner, node_->lanes().lane);
  const x86::Xmm half = x86::xmm15;
  const x86::Mem parked = x86::xmmword_ptr(x86::rsp, -16);
  vextracti128(half, xmm(0).ymm(), 1);
  emit(instruction, half, half, xmm(0));
  for (const int shuffle : {0x4e, 0xb1}) {
    if (shuffle == 0xb1 && node_->type == Type::I64) break;
    vmovdqu(parked, half);
    vpshufd(half, half, shuffle);
    emit(instruction, half, half, parked);
  }
  move(result(), Location::inRegister(kScratchXmm), node_->type);
}

// Up to 32 bytes are copied in line, each size by two moves that may overlap. Both read before either writes.
void Emitter::emitCopyArray() {
  using x86::rax, x86::xmm15;
  constexpr int32_t kStart = gc::Array::kElementsOffset;
  const unsigned shift = sizeShiftOf(node_->elements().access);
  const x86::Gp source = temporary(0);
  const x86::Gp target = temporary(1);
  const x86::Gp bytes = temporary(2);
  const Label done = newLabel();
  for (const auto& [address, input] : {std::pair(source, 0), std::pair(target, 2)}) {
    decode(address, gpOrScratch(node_->in(input)));
    if (!node_->in(input + 1)->isConst(0))
      lea(address, x86::ptr(address, gpOrScratch(node_->in(input + 1)).r64(), shift));
  }
  emit(Inst::kIdMov, bytes.r32(), operand(4));
  if (shift != 0) shl(bytes, shift);
  cmp(bytes, 32);
  ja(outOfLine([=, this] {
    push(source);
    push(target);
    push(bytes);
    callFixed(stubs().copyBytes);
    jmp(done);
  }));
  for (int32_t size = 16; size >= 1 << shift; size /= 2) {
    const Label smaller = newLabel();
    auto head = [&](const x86::Gp& base) { return x86::ptr(base, kStart, size); };
    auto tail = [&](const x86::Gp& base) { return x86::ptr(base, bytes, 0, kStart - size, size); };
    cmp(bytes.r32(), size);
    short_().jb(smaller);
    if (size == 16) {
      vmovdqu(xmm15, head(source));
      mov(rax, x86::qword_ptr(source, bytes, 0, kStart - 16));
      mov(source, x86::qword_ptr(source, bytes, 0, kStart - 8));
      vmovdqu(head(target), xmm15);
      mov(x86::qword_ptr(target, bytes, 0, kStart - 16), rax);
      mov(x86::qword_ptr(target, bytes, 0, kStart - 8), source);
    } else {
      const unsigned width = std::countr_zero(static_cast<uint32_t>(size));
      mov(sized(rax, width), head(source));
      mov(sized(source, width), tail(source));
      mov(head(target), sized(rax, width));
      mov(tail(target), sized(source, width));
    }
    if (size != 1 << shift) jmp(done);
    bind(smaller);
  }
  bind(done);
}

void Emitter::emitMismatch() {
  using x86::eax, x86::rax, x86::xmm15, x86::ymm15;
  const x86::Gp left = temporary(0);
  const x86::Gp right = temporary(1);
  const x86::Gp bytes = gp(4).r64();
  const x86::Gp at = out().r64();
  const Label wide = newLabel();
  const Label words = newLabel();
  const Label single = newLabel();
  const Label inWide = newLabel();
  const Label inWord = newLabel();
  const Label equal = newLabel();
  const Label done = newLabel();
  lea(left, inObject(gp(0), gp(1), 0, 0, rax));
  lea(right, inObject(gp(2), gp(3), 0, 0, rax));
  xor_(at.r32(), at.r32());
  auto skipUnlessRoom = [&](int step, const Label& otherwise) {
    lea(rax, x86::ptr(at, step));
    cmp(rax, bytes);
    short_().ja(otherwise);
  };
  bind(wide);
  skipUnlessRoom(32, words);
  vmovdqu(ymm15, x86::ptr(left, at));
  vpcmpeqb(ymm15, ymm15, x86::ptr(right, at));
  vpmovmskb(eax, ymm15);
  inc(eax);
  short_().jnz(inWide);
  add(at, 32);
  jmp(wide);
  bind(words);
  skipUnlessRoom(8, single);
  mov(rax, x86::qword_ptr(left, at));
  xor_(rax, x86::qword_ptr(right, at));
  short_().jnz(inWord);
  add(at, 8);
  jmp(words);
  bind(single);
  cmp(at, bytes);
  short_().jae(equal);
  movzx(eax, x86::byte_ptr(left, at));
  cmp(x86::al, x86::byte_ptr(right, at));
  short_().jne(done);
  inc(at);
  jmp(single);
  bind(inWord);
  tzcnt(rax, rax);
  shr(eax, 3);
  add(at, rax);
  short_().jmp(done);
  bind(inWide);
  tzcnt(eax, eax);
  add(at, rax);
  short_().jmp(done);
  bind(equal);
  mov(at.r32(), -1);
  bind(done);
}

}  // namespace jit
