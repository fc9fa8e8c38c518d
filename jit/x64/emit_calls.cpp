// Calls of Java methods, of C functions, and of slow paths.
#include "jit/x64/emitter.h"

namespace jit {

// The arguments are in place.
void Emitter::emitTransfer() {
  using x86::eax, x86::rax;
  const Callee& callee = node_->callee();
  if (callee.kind == CallKind::Leaf) {
    if (options_.recordsPositions) {  // so that a profiler finds the caller
      lea(rax, x86::ptr(x86::rsp, -8));
      mov(threadField(offsetof(vm::Thread, stack.exitSp)), rax);
    }
    vzeroupper();
    mov(rax, Imm(callee.function));
    call(rax);
  } else if (callee.isToC()) {
    mov(eax, vm::lowAddress(callee.function));
    callFixed(stubs().callRuntime);
  } else {
    const bool isDirect = callee.kind == CallKind::Direct;
    isDirect ? mov(eax, vm::lowAddress(callee.method)) : mov(eax, x86::gpd(allocation_.model.callTarget));
    const bool callsItself = isDirect && callee.method == options_.method && options_.isFinal;
    callsItself ? call(entry_) : call(x86::qword_ptr(rax, offsetof(vm::Method, compiledEntry)));
  }
}

void Emitter::emitCall() {
  const Node* node = node_;
  const Callee& callee = node->callee();
  std::vector<Move>& moves = arguments_;
  moves.clear();
  forEachArgument(allocation_.model, node, [&](Node* value, Location place) {
    moves.push_back({locationOf(value), place, value->type, value});
  });
  moveAll(moves);
  for (const Move& each : moves) {
    if (callee.isToC() && each.type == Type::Ref) shl(general(each.to, Type::I64), gc::referenceShift);
  }
  emitTransfer();
  if (callee.kind != CallKind::Leaf) {
    recordSite(vm::SiteKind::Call);
    Label onThrow = unwind_;
    if (node->next->is(Op::Catch)) {
      onThrow = labelOf(node->block->successors[1]);
    } else if (callee.deoptimizesOnThrow) {
      // Enters the deoptimiser as though invalidation had put a call of it in the place of the jump below.
      onThrow = outOfLine([this, returnOffset = offset()] {
        db(0x68);  // push
        code_.addresses.push_back({static_cast<uint32_t>(offset()), static_cast<uint32_t>(returnOffset + kCallBytes)});
        dd(0);
        jumpFixed(stubs()[SlowPath::DeoptimizeAfterCall]);
      });
    }
    long_().jc(onThrow);
  }
  if (node->type == Type::Void) return;
  if (callee.isToC() && node->type == Type::Ref) shr(x86::rax, gc::referenceShift);
  move(result(), resultLocation(node->type), node->type);
}

void Emitter::parkVectors() {
  for (const Move& each : allocation_.stepOf(node_).parked) move(each.to, each.from, each.type);
}

void Emitter::callSlowPath(SlowPath path, vm::SiteKind kind) {
  parkVectors();
  callFixed(stubs()[path]);
  if (node_->state != nullptr) recordSite(kind);
  for (const Move& each : allocation_.stepOf(node_).parked) move(each.from, each.to, each.type);
}

void Emitter::emitSlowCall() {
  static_assert(kFirstSlowArgument == kRax && kSecondSlowArgument == kScratchXmm);
  const SlowPath path = node_->slowCallee().path;
  if (node_->inputCount > 1) vmovd(x86::xmm15, gpOrScratch(node_->in(1)));
  Node* first = node_->in(0);
  move(Location::inRegister(kFirstSlowArgument), locationOf(first), first->type, first);
  const bool allocates = path == SlowPath::NewObject || path == SlowPath::NewArray;
  callSlowPath(path, allocates ? vm::SiteKind::Allocation : vm::SiteKind::SlowPath);
  if (node_->type != Type::Void) mov(out(), x86::eax);
}

void Emitter::emitPoll() {
  const Label back = newLabel();
  cmp(threadField(offsetof(vm::Thread, safepoint.pollLimit)), 0);
  jl(outOfLine([this, back] {
    callSlowPath(SlowPath::Poll, vm::SiteKind::SlowPath);
    jmp(back);
  }));
  bind(back);
}

void Emitter::emitCountDown() {
  const Label back = newLabel();
  sub(x86::ptr_abs(node_->charge().address, 4), node_->charge().amount);
  jle(outOfLine([this, back] {
    mov(x86::eax, node_->profileSlot().address);
    callSlowPath(SlowPath::CountedDown, vm::SiteKind::SlowPath);
    jmp(back);
  }));
  bind(back);
}

void Emitter::deoptimize(Reason reason) {
  parkVectors();
  callFixed(stubs()[SlowPath::Deoptimize]);
  recordSite(vm::SiteKind::Deopt, reason);
}

}  // namespace jit
