// The copying and comparing of arrays, with AVX2.
#include "jit/x64/emitter.h"

namespace jit {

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
