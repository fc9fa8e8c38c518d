// The registers do not always show where the newest frame ends. This file therefore tries each likely position, and
// accepts the first from which StackGuard finds an unbroken chain of return addresses.
#include "vm/stack/interrupted_stack.h"

namespace vm {
namespace {

constexpr size_t kWord = sizeof(uintptr_t);
constexpr size_t kMostPushedWords = 3;  // by compiled code, as the arguments of a stub
constexpr size_t kMostStubWords = 40;   // between a stub's stack pointer and its return address

// Returns the address of the running method's own return address. The frame does not exist during the prologue, nor in
// the last instructions of an epilogue. An epilogue pops the frame, may set or clear the carry flag, and returns.
uintptr_t frameEndOf(const CompiledMethod& code, uintptr_t pc, uintptr_t sp) {
  constexpr uint8_t kClc = 0xf8;
  constexpr uint8_t kStc = 0xf9;
  constexpr uint8_t kRet = 0xc3;
  const auto* next = reinterpret_cast<const uint8_t*>(pc);
  const bool hasFrame = code.offsetOf(pc) >= code.prologueBytes && next[*next == kClc || *next == kStc ? 1 : 0] != kRet;
  return sp + (hasFrame ? code.frameBytes : 0);
}

// Calls of leaves are the calls that have no safepoint.
bool hasCalledLeaf(const CompiledFrame& frame) { return frame && frame.code().safepointAt(frame.pc()) == nullptr; }

// The stubs for native calls lie among the compiled methods. Once such a stub has pushed its records, they lead to the
// caller.
bool isInNativeStubWithoutRecords(const Thread& thread, uintptr_t pc) {
  const Method* newest = thread.stack.frame->method;
  return port::kCodeCacheRange.contains(pc) && (newest == nullptr || !newest->access.isNative());
}

// Memory below the stack pointer is dead. While a fault is being handled, the stack pointer is on the signal stack, and
// then the whole stack counts as live.
port::AddressRange livePartOf(port::AddressRange stack, uintptr_t sp) {
  return {stack.contains(sp) ? sp : stack.start, stack.end};
}

}  // namespace

InterruptedStack::InterruptedStack(const Thread& thread, port::AddressRange stack, uintptr_t pc, uintptr_t sp)
    : guard_(livePartOf(stack, sp)), newest_(thread, &guard_) {
  if (CompiledMethod* code = StackGuard::installedCodeAt(pc)) {
    // A site is recorded at the end of its instruction. Adding 1 avoids finding the site of the previous instruction.
    startInFrame(*code, pc + 1, frameEndOf(*code, pc, sp));
  } else if (StackGuard::isInStubs(pc) || isInNativeStubWithoutRecords(thread, pc)) {
    startInStub(sp);
  } else {
    startAtExit(thread.stack.exitSp);
  }
  if (!newest_.isCompiled()) newest_.findRecord();
}

void InterruptedStack::startInFrame(CompiledMethod& code, uintptr_t pc, uintptr_t frameEnd) {
  size_t pushed = 0;
  while (pushed <= kMostPushedWords && !guard_.isIntactRun(frameEnd + pushed * kWord)) ++pushed;
  newest_.standOn(CompiledFrame::below(frameEnd + pushed * kWord, code));
  newest_.guardedPc_ = pc;
  newest_.areCallersLost_ = pushed > kMostPushedWords;
  place_ = Place::CompiledCode;
}

// Searches upwards for the return address into the compiled method that called the stub.
void InterruptedStack::startInStub(uintptr_t sp) {
  place_ = Place::Runtime;
  for (uintptr_t at = sp; at < sp + kMostStubWords * kWord; at += kWord) {
    if (CompiledMethod* code = StackGuard::installedCodeAt(guard_.wordAt(at)))
      return startInFrame(*code, guard_.wordAt(at), CompiledFrame(at, code).callerExitSp());
  }
}

// The thread's exitSp may be left over from an earlier call, so it is used only if it leads to an intact run.
void InterruptedStack::startAtExit(uintptr_t exitSp) {
  if (!guard_.isIntactRun(exitSp)) return;
  place_ = newest_.standOnGuarded(exitSp) && hasCalledLeaf(newest_.compiled()) ? Place::Leaf : Place::Runtime;
}

void recordLeafCall(Thread& thread, uintptr_t returnAddressSlot) {
  if (returnAddressSlot != 0 && hasCalledLeaf(CompiledFrame(returnAddressSlot)))
    thread.stack.exitSp = returnAddressSlot;
}

DroppedFrame dropFrameWithoutSite(Thread& thread, uintptr_t pc, uintptr_t sp) {
  uintptr_t& exitSp = thread.stack.exitSp;
  if (const CompiledMethod* code = code_cache::find(pc)) {
    exitSp = frameEndOf(*code, pc, sp);
    return {code, false};
  }
  if (exitSp == 0 || !hasCalledLeaf(CompiledFrame(exitSp))) return {};
  const CompiledFrame caller(exitSp);
  exitSp = caller.callerExitSp();
  return {&caller.code(), true};
}

}  // namespace vm
