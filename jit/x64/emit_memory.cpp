// Loads, stores, allocation and locks.
#include "gc/barrier.h"
#include "jit/runtime/profile.h"
#include "jit/x64/emitter.h"
#include "vm/threads/monitors.h"

namespace jit {
namespace {

asmjit::InstId moveInstruction(Type type) {
  if (type == Type::Vec) return Inst::kIdVmovups;
  if (isFloat(type)) return type == Type::F64 ? Inst::kIdVmovsd : Inst::kIdVmovss;
  return Inst::kIdMov;
}

}  // namespace

// Just before the instruction that touches memory. No guard stood where a raw access does, so that has no reason.
void Emitter::recordFault() {
  if (!node_->has(kMayFault)) return;
  recordSite(node_->reason == Reason::Uncounted ? vm::SiteKind::RawAccess : vm::SiteKind::NullCheck, node_->reason, 1);
}

void Emitter::emitLoad() {
  const x86::Mem source = addressOf(node_);
  recordFault();
  if (node_->type != Type::Vec && (sizeShiftOf(node_->access) < 2 || node_->access == Access::U32)) {
    return emitExtend(source, node_->access);
  }
  emit(moveInstruction(node_->type), registerOperand(result(), node_->type), source);
}

void Emitter::emitCardMark(const x86::Mem& slot) {
  if (!options_.cardBarrier) return;
  lea(x86::rax, slot);
  shr(x86::rax, gc::kCardShift);
  mov(x86::byte_ptr(x86::rax, port::kCardTableRange.start), gc::kDirtyCard);
}

void Emitter::emitStore() {
  const Node* value = node_->lastInput();
  const unsigned shift = sizeShiftOf(node_->access);
  const x86::Mem target = addressOf(node_);
  recordFault();
  if (value->isConst()) {
    mov(target, shift < 2 ? value->value & ((1 << (8 << shift)) - 1) : value->value);
  } else if (usesXmm(value->type)) {
    emit(moveInstruction(value->type), target, registerOperand(locationOf(value), value->type));
  } else {
    mov(target, sized(gp(node_->inputCount - 1), shift));
    if (node_->access == Access::Ref && !node_->has(kNoBarrier)) emitCardMark(target);
  }
}

void Emitter::emitAtomic() {
  const unsigned shift = sizeShiftOf(node_->access);
  const x86::Gp scratch = sized(x86::rax, shift);
  const x86::Mem slot = addressOf(node_);  // its scale is 0 and its base in a register, so rax stays free
  mov(scratch, sized(gp(2), shift));
  recordFault();
  if (node_->is(Op::CompareExchange)) {
    lock().cmpxchg(slot, sized(gp(3), shift), scratch);
  } else if (node_->is(Op::FetchAdd)) {
    lock().xadd(slot, scratch);
  } else {
    xchg(slot, scratch);
  }
  if (node_->has(kYieldsSuccess)) {
    sete(x86::al);
    movzx(out(), x86::al);
  } else {
    mov(out(), scratch);
  }
  if (node_->access == Access::Ref) emitCardMark(slot);
}

void Emitter::emitNew() {
  using x86::rax;
  const bool isArray = node_->is(Op::NewArray);
  const x86::Gp end = out().r64();
  const x86::Mem top = threadField(offsetof(vm::Thread, top));
  const Label done = newLabel();
  mov(rax, top);
  if (!isArray) {
    lea(end, x86::ptr(rax, static_cast<int32_t>(node_->stamp.klass->instanceSize)));
  } else if (node_->in(0)->isConst()) {
    lea(end, x86::ptr(rax, static_cast<int32_t>(gc::Array::sizeFor(node_->in(0)->value, sizeShiftOf(node_->access)))));
  } else {
    lea(end,
        x86::ptr(rax, gp(0).r64(), sizeShiftOf(node_->access), gc::Array::kElementsOffset + gc::kObjectAlignment - 1));
    and_(end, -static_cast<int32_t>(gc::kObjectAlignment));
  }
  cmp(end, threadField(offsetof(vm::Thread, end)));
  ja(outOfLine([=, this] {
    if (isArray) {
      vmovd(x86::xmm15, gpOrScratch(node_->in(0)));
      emit(Inst::kIdMov, x86::eax, operand(1));
    } else {
      mov(x86::eax, node_->stamp.klass.address);
    }
    callSlowPath(isArray ? SlowPath::NewArray : SlowPath::NewObject, vm::SiteKind::Allocation);
    mov(out(), x86::eax);
    jmp(done);
  }));
  mov(top, end);
  prefetchw(x86::ptr(end, gc::kAllocationPrefetchBytes));
  emit(Inst::kIdMov, x86::dword_ptr(rax), isArray ? operand(1) : Imm(node_->stamp.klass.address));
  if (isArray) emit(Inst::kIdMov, field32(rax, offsetof(gc::Array, length)), operand(0));
  rorx(end, rax, gc::kReferenceShift);
  bind(done);
}

void Emitter::emitBox() {
  const Label isNew = newLabel();
  const Label done = newLabel();
  const x86::Gp index = general(result(), node_->in(0)->type);
  lea(index, x86::ptr(gp(0).r64(), static_cast<int32_t>(-node_->in(2)->value)));
  cmp(index, node_->in(3)->value);
  short_().jae(isNew);
  lea(x86::rax, x86::ptr(index.r64(), gpOrScratch(node_->in(1)).r64(), 1));
  mov(out(), x86::ptr_abs(gc::Array::kElementsOffset, x86::rax, 2, 4));
  short_().jmp(done);
  bind(isNew);
  emitNew();
  const uint32_t size = 1U << sizeShiftOf(node_->access);
  mov(inObject(out(), kBoxValueOffset, size), size == 2 ? x86::Gp(gp(0).r16()) : gp(0));
  bind(done);
}

void Emitter::emitLock() {
  const x86::Mem owner = inObject(gp(0), offsetof(gc::Object, lockOwner), 2);
  const x86::Mem recursions = inObject(gp(0), offsetof(gc::Object, lockRecursions), 1);
  const x86::Gp self = temporary(0);
  const Label done = newLabel();
  const Label slow = newLabel();
  movzx(self.r32(), threadField(offsetof(vm::Thread, lockId), 2));
  movzx(x86::eax, owner);
  test(x86::eax, x86::eax);
  jnz(outOfLine([=, this] {
    cmp(x86::eax, self.r32());
    short_().jne(slow);
    cmp(recursions, vm::kRecursionLimit);
    short_().jae(slow);
    inc(recursions);
    jmp(done);
    bind(slow);
    mov(x86::eax, gp(0));
    callSlowPath(SlowPath::Lock, vm::SiteKind::SlowPath);
    jmp(done);
  }));
  lock().cmpxchg(owner, self.r16(), x86::ax);
  jne(slow);
  bind(done);
}

void Emitter::emitUnlock() {
  const x86::Mem recursions = inObject(gp(0), offsetof(gc::Object, lockRecursions), 1);
  const Label done = newLabel();
  auto leaveTo = [this, done](SlowPath path) {
    mov(x86::eax, gp(0));
    callFixed(stubs()[path]);
    jmp(done);
  };
  cmp(recursions, 0);
  jne(outOfLine([=, this] {
    const Label slow = newLabel();
    cmp(recursions, vm::kRecursionRefillMark);
    short_().je(slow);
    dec(recursions);
    jmp(done);
    bind(slow);
    leaveTo(SlowPath::Unlock);
  }));
  mov(inObject(gp(0), offsetof(gc::Object, lockOwner), 2), 0);
  test(inObject(gp(0), offsetof(gc::Object, flags), 1), gc::kInflatedFlag);
  jnz(outOfLine([=] { leaveTo(SlowPath::WakeSuccessor); }));
  bind(done);
}

void Emitter::emitProfileClass() {
  const int64_t profile = node_->value;
  const Label done = newLabel();
  if (node_->scale == 0) {  // lowering sets it if the object is known not to be null
    test(gp(0), gp(0));
    jz(outOfLine([=, this] {
      inc(x86::ptr_abs(profile + offsetof(TypeProfile, nulls), 4));
      jmp(done);
    }));
  }
  mov(x86::eax, inObject(gp(0), 0, 4));
  cmp(x86::eax, x86::ptr_abs(profile + offsetof(TypeProfile, classes), 4));
  jne(outOfLine([=, this] {
    push(profile);
    callFixed(stubs().profileClass);
    jmp(done);
  }));
  inc(x86::ptr_abs(profile + offsetof(TypeProfile, counts), 4));
  bind(done);
}

}  // namespace jit
