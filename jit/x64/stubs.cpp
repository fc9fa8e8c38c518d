#include "jit/x64/stubs.h"

#include "jit/profile/profile.h"
#include "jit/x64/assembler.h"
#include "port/address_map.h"

namespace jit {
namespace {

using namespace x86;  // NOLINT(google-build-using-namespace): register names

Stubs theStubs;

class StubWriter : Assembler {
 public:
  StubWriter(asmjit::CodeHolder* holder, const RuntimeEntries& entries) : Assembler(holder), entries_(entries) {
    addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
  }

  void writeAll() {
    theStubs.interpret = here();
    writeInterpret();
    theStubs.enter = reinterpret_cast<decltype(theStubs.enter)>(here());
    writeEnter();
    theStubs.callRuntime = here();
    writeCallRuntime();
    writeMissingInterface();
    writeSlowPaths();
    theStubs.thaw = here();
    writeThaw();
    theStubs.profileClass = here();
    writeProfileClass();
    theStubs.copyBytes = here();
    writeCopy();
  }

 private:
  void* here() {
    align(asmjit::AlignMode::kCode, 16);
    return reinterpret_cast<void*>(port::kCodeCacheRange.start + offset());
  }

  void writeInterpret() {
    constexpr int kBytes = sizeof(ArgumentRegisters) + 8;
    mov(threadField(offsetof(vm::Thread, stack.exitSp)), rsp);
    sub(rsp, kBytes);
    for (int i = 0; i < 8; ++i) {
      mov(qword_ptr(rsp, 8 * i), gpq(kArgumentRegisters[i]));
      vmovsd(qword_ptr(rsp, 64 + 8 * i), xmm(i));
    }
    mov(rdi, r15);
    mov(esi, eax);
    mov(rdx, rsp);
    lea(rcx, ptr(rsp, kBytes + 8));
    vzeroupper();
    call(Imm(entries_.interpret));
    vmovq(xmm0, rax);
    add(rsp, kBytes);
    neg(edx);  // sets the carry flag unless zero
    ret();
  }

  void writeEnter() {
    const Gp kept[] = {rbx, rbp, r12, r13, r14, r15};
    const Label copy = newLabel();
    for (const Gp& reg : kept) push(reg);
    push(rsi);
    mov(r15, rdi);
    mov(r11, rsi);
    // Compiled code keeps no register, so the room for arguments has one of two sizes, each with a call of its own.
    const Label many = newLabel();
    const Label done = newLabel();
    mov(rcx, qword_ptr(r11, offsetof(Stubs::Entry, stackCount)));
    test(ecx, ecx);
    jnz(many);
    callEntry();
    bind(done);
    setc(dl);
    movzx(edx, dl);
    pop(rsi);
    vmovsd(qword_ptr(rsi, offsetof(Stubs::Entry, floatResult)), xmm0);
    for (size_t i = std::size(kept); i-- > 0;) pop(kept[i]);
    vzeroupper();
    ret();

    constexpr int kRoom = 256 * 8;
    bind(many);
    sub(rsp, kRoom);
    mov(rdx, qword_ptr(r11, offsetof(Stubs::Entry, stack)));
    bind(copy);
    mov(rax, qword_ptr(rdx, rcx, 3, -8));
    mov(qword_ptr(rsp, rcx, 3, -8), rax);
    dec(ecx);
    jnz(copy);
    callEntry();
    lea(rsp, ptr(rsp, kRoom));
    jmp(done);
  }

  void callEntry() {
    for (int i = 0; i < 8; ++i) {
      mov(gpq(kArgumentRegisters[i]), qword_ptr(r11, 8 * i));
      vmovsd(xmm(i), qword_ptr(r11, 64 + 8 * i));
    }
    mov(rax, qword_ptr(r11, offsetof(Stubs::Entry, method)));
    call(qword_ptr(r11, offsetof(Stubs::Entry, code)));
  }

  void writeCallRuntime() {
    const Label threw = newLabel();
    const Mem pending = threadField(offsetof(vm::Thread, pendingException));
    mov(threadField(offsetof(vm::Thread, stack.exitSp)), rsp);
    mov(rdi, r15);
    push(rax);
    vzeroupper();
    call(rax);
    pop(rcx);
    cmp(pending, 0);
    jne(threw);
    ret();
    bind(threw);
    mov(rax, pending);
    mov(pending, 0);
    shr(rax, gc::referenceShift);
    stc();
    ret();
  }

  void writeMissingInterface() {
    const void* code = here();
    shl(rsi, gc::referenceShift);
    mov(eax, Imm(entries_.throwMissingInterface));
    jmp(Imm(theStubs.callRuntime));
    static_assert(offsetof(vm::Method, compiledEntry) == 0);
    theStubs.missingInterface = here();
    embedUInt64(reinterpret_cast<uintptr_t>(code));
  }

  void writeSlowPaths() {
    constexpr int kBytes = offsetof(vm::SavedRegisters, handler);
    const Label common = newLabel();
    const Label leave = newLabel();
    for (size_t i = 0; i < std::size(theStubs.slowPaths); ++i) {
      theStubs.slowPaths[i] = here();
      push(Imm(entries_.slowPaths[i]));
      jmp(common);
    }
    bind(common);
    lea(rsp, ptr(rsp, -kBytes));
    for (int i = 0; i < 16; ++i) {
      mov(qword_ptr(rsp, 8 * i), gpq(i));
      vmovsd(qword_ptr(rsp, 128 + 8 * i), xmm(i));
    }
    sbb(rax, rax);
    mov(qword_ptr(rsp, offsetof(vm::SavedRegisters, threw)), rax);
    mov(qword_ptr(rsp, offsetof(vm::SavedRegisters, leaveSp)), 0);
    lea(rax, ptr(rsp, sizeof(vm::SavedRegisters)));
    mov(threadField(offsetof(vm::Thread, stack.exitSp)), rax);
    mov(rbx, rsp);
    and_(rsp, -16);
    mov(rdi, r15);
    mov(rsi, rbx);
    vzeroupper();
    call(qword_ptr(rbx, kBytes));
    mov(rsp, rbx);
    mov(rcx, qword_ptr(rsp, offsetof(vm::SavedRegisters, leaveSp)));
    test(rcx, rcx);
    jnz(leave);
    for (int i = 0; i < 16; ++i) {
      if (i != kRsp) mov(gpq(i), qword_ptr(rsp, 8 * i));
      vmovsd(xmm(i), qword_ptr(rsp, 128 + 8 * i));
    }
    add(rsp, sizeof(vm::SavedRegisters));
    ret();

    bind(leave);
    mov(rax, qword_ptr(rsp));
    vmovq(xmm0, rax);
    neg(qword_ptr(rsp, offsetof(vm::SavedRegisters, threw)));
    mov(rsp, rcx);
    ret();
  }

  void writeThaw() {
    sub(rsp, gpq(kArgumentRegisters[0]));
    mov(gpq(kFirstSlowArgument), gpq(kArgumentRegisters[1]));
    jmp(Imm(theStubs[SlowPath::Thaw]));
  }

  void writeProfileClass() {
    const Label search = newLabel();
    const Label count = newLabel();
    const Label next = newLabel();
    const Label done = newLabel();
    const Mem type = field32(rcx, offsetof(TypeProfile, first.type));
    push(rcx);
    push(rdx);
    const Mem profile = dword_ptr(rsp, 24);
    mov(ecx, profile);
    mov(edx, field32(rcx, offsetof(TypeProfile, rowCount)));
    bind(search);
    cmp(type, eax);
    je(count);
    cmp(type, 0);
    jne(next);
    mov(type, eax);
    bind(count);
    inc(field32(rcx, offsetof(TypeProfile, first.count)));
    jmp(done);
    bind(next);
    add(ecx, sizeof(TypeProfile::Row));
    dec(edx);
    jnz(search);
    mov(ecx, profile);
    inc(field32(rcx, offsetof(TypeProfile, others)));
    bind(done);
    pop(rdx);
    pop(rcx);
    ret(8);
  }

  // The 32 bytes at the far end are read first and written last, which takes care of the remainder.
  void writeCopy() {
    constexpr int32_t kStart = gc::Array::kElementsOffset;
    const Label forward = newLabel();
    const Label backward = newLabel();
    const Label backwardLoop = newLabel();
    const Label done = newLabel();
    const Mem farEnd = ptr(rsp, -32);
    for (const Gp& reg : {rsi, rdi, rcx}) push(reg);
    mov(rcx, qword_ptr(rsp, 32));
    mov(rdi, qword_ptr(rsp, 40));
    mov(rsi, qword_ptr(rsp, 48));
    mov(rax, rdi);
    sub(rax, rsi);
    cmp(rax, rcx);
    lea(rcx, ptr(rcx, -32));
    jb(backward);
    vmovdqu(ymm15, ptr(rsi, rcx, 0, kStart));
    vmovdqu(farEnd, ymm15);
    xor_(eax, eax);
    align(asmjit::AlignMode::kCode, 32);
    bind(forward);
    vmovdqu(ymm15, ptr(rsi, rax, 0, kStart));
    vmovdqu(ptr(rdi, rax, 0, kStart), ymm15);
    add(rax, 32);
    cmp(rax, rcx);
    jb(forward);
    mov(rax, rcx);
    jmp(done);
    bind(backward);
    vmovdqu(ymm15, ptr(rsi, kStart));
    vmovdqu(farEnd, ymm15);
    mov(rax, rcx);
    bind(backwardLoop);
    vmovdqu(ymm15, ptr(rsi, rax, 0, kStart));
    vmovdqu(ptr(rdi, rax, 0, kStart), ymm15);
    sub(rax, 32);
    jg(backwardLoop);
    xor_(eax, eax);
    bind(done);
    vmovdqu(ymm15, farEnd);
    vmovdqu(ptr(rdi, rax, 0, kStart), ymm15);
    for (const Gp& reg : {rcx, rdi, rsi}) pop(reg);
    ret(24);
  }

  const RuntimeEntries& entries_;
};

}  // namespace

bool isProcessorSupported() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
}

std::span<const uint8_t> generateStubs(const RuntimeEntries& entries) {
  asmjit::CodeHolder holder;
  FatalErrors errors;
  holder.init(asmjit::Environment::host(), port::kCodeCacheRange.start);
  holder.setErrorHandler(&errors);
  StubWriter(&holder, entries).writeAll();
  holder.flatten();
  holder.relocateToBase(port::kCodeCacheRange.start);
  VM_CHECK(holder.codeSize() <= vm::code_cache::kStubBytes);
  holder.copyFlattenedData(reinterpret_cast<void*>(port::kCodeCacheRange.start), holder.codeSize());
  return {reinterpret_cast<const uint8_t*>(port::kCodeCacheRange.start), holder.codeSize()};
}

const Stubs& stubs() { return theStubs; }

void patchToDeoptimize(uint8_t* returnAddress) {
  const uint32_t displacement =
      vm::lowAddress(stubs()[SlowPath::DeoptimizeAfterCall]) - vm::lowAddress(returnAddress + kCallBytes);
  returnAddress[0] = 0xe8;  // call
  std::memcpy(returnAddress + 1, &displacement, sizeof displacement);
}

}  // namespace jit
