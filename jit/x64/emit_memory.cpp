// Loads, stores, atomic updates and fences. x86 keeps every order of accesses but that of a store before a later load,
// so only volatile stores and full fences need an instruction for their memory order.
#include "jit/profile/profile.h"
#include "jit/x64/emitter.h"

namespace jit {
namespace {

asmjit::InstId moveInstruction(Type type) {
  if (isFloat(type)) return type == Type::F64 ? Inst::kIdVmovsd : Inst::kIdVmovss;
  return Inst::kIdMov;
}

}  // namespace

// Comes just before the instruction that touches memory.
void Emitter::recordFault() {
  const MemoryAccess& memory = node_->memory();
  if (node_->mayFault()) parkVectors();
  if (memory.fault == Fault::OnNull) sites_.recordSite(node_, offset() + 1, vm::SiteKind::NullCheck, memory.reason);
  if (memory.fault == Fault::InTruncatedFile) sites_.recordSite(node_, offset() + 1, vm::SiteKind::RawAccess);
}

void Emitter::emitLoad() {
  const Access access = node_->place().access;
  const x86::Mem source = addressOf(node_);
  recordFault();
  if (isExtendingLoad(node_)) return emitExtend(source, access);
  emit(moveInstruction(node_->type), registerOperand(result(), node_->type), source);
}

void Emitter::emitStore() {
  const auto store = jit::as<Op::Store>(node_);
  const Node* value = store.value();
  const unsigned shift = sizeShiftOf(store->access);
  const x86::Mem target = addressOf(node_);
  recordFault();
  if (value->isConst()) {
    mov(target, isNarrowerThanInt(store->access) ? value->bits() & ((1 << (8 << shift)) - 1) : value->bits());
  } else if (usesFloatRegister(value->type)) {
    emit(moveInstruction(value->type), target, registerOperand(locationOf(value), value->type));
  } else {
    mov(target, sized(general(locationOf(value), value->type), shift));
  }
  emitFence(store->order);
}

void Emitter::emitSetFlag() {
  const x86::Mem flag = addressOf(node_);
  const Label done = newLabel();
  cmp(flag, 1);
  jne(outOfLine([=, this] {
    mov(flag, 1);
    inc(threadField(offsetof(gc::Mutator, cardsDirtied), sizeof(gc::Mutator::cardsDirtied)));
    jmp(done);
  }));
  bind(done);
}

// The bytes may begin in the array's header, but not before it.
void Emitter::emitMatchBytes() {
  constexpr int32_t kBytes = 16;
  static_assert(gc::Array::kElementsOffset >= kBytes);
  vmovd(x86::xmm15, gp(2));
  vpbroadcastb(x86::xmm15, x86::xmm15);
  vpcmpeqb(x86::xmm15, x86::xmm15, inObject(gp(0), gp(1).r64(), gc::Array::kElementsOffset - kBytes, kBytes, x86::rax));
  vpmovmskb(out(), x86::xmm15);
}

// A locked instruction is cheaper than mfence. It works below the stack pointer, on a line that nothing is about to
// read.
void Emitter::emitFence(MemoryOrder order) {
  constexpr int32_t kCacheLineBytes = 64;
  if (order == MemoryOrder::Volatile) lock().add(x86::dword_ptr(x86::rsp, -kCacheLineBytes), 0);
}

void Emitter::emitAtomic() {
  const Access access = node_->place().access;
  const unsigned shift = sizeShiftOf(access);
  const x86::Gp scratch = sized(x86::rax, shift);
  // The scale is 0 and the base is in a register, so rax stays free.
  const x86::Mem slot = needsTemporaryForAddress(node_) ? addressOf(node_, temporary(0)) : addressOf(node_);
  const bool compares = node_->is(Op::CompareAndSet) || node_->is(Op::CompareExchange);
  const Node* inScratch = node_->in(node_->inputCount - (compares ? 2 : 1));
  move(Location::inRegister(kRax), locationOf(inScratch), inScratch->type, inScratch);
  recordFault();
  if (compares) {
    lock().cmpxchg(slot, sized(gp(node_->inputCount - 1), shift), scratch);
  } else if (node_->is(Op::FetchAdd)) {
    lock().xadd(slot, scratch);
  } else {
    xchg(slot, scratch);
  }
  if (node_->is(Op::CompareAndSet)) {
    sete(x86::al);
    movzx(out(), x86::al);
  } else if (isNarrowerThanInt(access)) {
    emitExtend(scratch, access);
  } else {
    mov(out(), scratch);
  }
}

void Emitter::emitProfileClass() {
  const int64_t profile = node_->profileSlot().address;
  const Label done = newLabel();
  if (node_->is(Op::ProfileClass)) {
    test(gp(0), gp(0));
    jz(outOfLine([=, this] {
      inc(x86::ptr_abs(profile + offsetof(TypeProfile, nulls), 4));
      jmp(done);
    }));
  }
  mov(x86::eax, inObject(gp(0), 0, 4, x86::rax));
  cmp(x86::eax, x86::ptr_abs(profile + offsetof(TypeProfile, first.type), 4));
  jne(outOfLine([=, this] {
    push(profile);
    callFixed(stubs().profileClass);
    jmp(done);
  }));
  inc(x86::ptr_abs(profile + offsetof(TypeProfile, first.count), 4));
  bind(done);
}

}  // namespace jit
