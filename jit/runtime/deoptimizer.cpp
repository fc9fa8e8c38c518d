#include "jit/runtime/deoptimizer.h"

#include <csignal>

#include "hooks/hooks.h"
#include "hooks/jit_events.h"
#include "jit/ir/text.h"
#include "jit/runtime/entry_points.h"
#include "jit/runtime/tiering.h"
#include "jit/x64/registers.h"
#include "port/virtual_memory.h"
#include "vm/interpreter/frames.h"
#include "vm/interpreter/state_extractor.h"
#include "vm/model/class.h"
#include "vm/model/thread_list.h"
#include "vm/probes/debugged_thread.h"
#include "vm/runtime/truncated_files.h"

namespace jit {
namespace {

using vm::Resumption;

}  // namespace

// A compiled frame whose method goes on in the interpreter or in other code. It stays on the native stack, hidden from
// stack walks, until the method ends; `leave` then has the stub pop it and return the result.
class AbandonedFrame {
 public:
  AbandonedFrame(vm::Thread& thread, const vm::CompiledFrame& frame, bool isDeoptimized)
      : thread_(thread),
        isDeoptimized_(isDeoptimized),
        method_(*frame.code().method),
        leaveSp_(frame.callerExitSp()),
        older_(std::exchange(thread.compiler.newestAbandoned, this)) {
    thread.stack.exitSp = leaveSp_;
  }
  ~AbandonedFrame() { thread_.compiler.newestAbandoned = older_; }
  AbandonedFrame(const AbandonedFrame&) = delete;
  AbandonedFrame& operator=(const AbandonedFrame&) = delete;

  void leave(vm::SavedRegisters& registers, vm::Slot value) {
    leaveWith(registers, leaveSp_, toCompiledResult(thread_, method_.returnType, value));
  }

  static int countDeoptimized(const vm::Thread& thread, const vm::Method& method) {
    int found = 0;
    for (const auto* each = thread.compiler.newestAbandoned; each != nullptr; each = each->older_) {
      if (&each->method_ == &method && each->isDeoptimized_) ++found;
    }
    return found;
  }

 private:
  vm::Thread& thread_;
  bool isDeoptimized_;  // otherwise it has moved to better code, which it can do only a few times in a row
  vm::Method& method_;
  uintptr_t leaveSp_;
  AbandonedFrame* older_;
};

namespace {

// The interpreter runs on top of the deoptimiser's own frames. Near the end of the stack, the method could then no
// longer make a call that its compiled code could have made, and the `finally` blocks of a stack overflow would fail.
// So it borrows that much from the thread's reserve. One loan is enough for a stack that is unwinding.
class StackLoan {
 public:
  explicit StackLoan(vm::Thread& thread) : thread_(thread) {
    const auto sp = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    isTaken_ = sp < thread.stack.nativeLimit + kBytes && !std::exchange(isOutstanding, true);
    if (isTaken_) vm::setStackLimit(thread, thread.stack.nativeLimit - kBytes);
  }
  ~StackLoan() {
    if (!isTaken_) return;
    isOutstanding = false;
    vm::setStackLimit(thread_, thread_.stack.nativeLimit + kBytes);
  }
  StackLoan(const StackLoan&) = delete;
  StackLoan& operator=(const StackLoan&) = delete;

 private:
  static constexpr size_t kBytes = size_t{16} << 10;
  static inline thread_local bool isOutstanding = false;

  vm::Thread& thread_;
  bool isTaken_;
};

vm::Ref<vm::Object> referenceIn(const vm::SavedRegisters& registers) {
  return vm::Ref<vm::Object>(
      static_cast<vm::Object*>(gc::CompressedRef{static_cast<uint32_t>(registers.values[kResultRegister])}.get()));
}

void fireDeoptimized(const vm::StateExtractor& extractor, int tier, Reason reason) {
  if (!hooks::Hooks::isHooked<hooks::FrameDeoptimized>()) return;
  const vm::Scope& innermost = extractor.scope(extractor.scopeCount() - 1);
  const std::string slots = Tiering::instance().options().traceOsr ? extractor.describe() : "";
  hooks::Hooks::fire(hooks::FrameDeoptimized{&innermost.method->identity(), static_cast<int>(innermost.bci), tier,
                                             std::string(nameOf(reason)).c_str(), slots.c_str()});
}

void noteFailureForCallers(const vm::StateExtractor& extractor, Reason reason) {
  CallerProfile* profile = &MethodProfile::of(*extractor.scope(0).method).asRoot();
  for (size_t i = 1; i < extractor.scopeCount(); ++i)
    profile = &profile->ofCallee(static_cast<int>(extractor.scope(i - 1).bci), *extractor.scope(i).method);
  profile->noteFailure(static_cast<int>(extractor.scope(extractor.scopeCount() - 1).bci), reason);
}

// A compiled frame that has been replaced by interpreter frames. A continuation that yields drops the C++ frames below
// those, so this must own no memory.
struct Replacement {
  std::optional<AbandonedFrame> abandoned;
  std::optional<vm::Boundary> boundary;
};

// Returns `reference`, which a collection may have moved.
[[gnu::noinline]] vm::Ref<vm::Object> replaceFrame(vm::Thread& thread, const vm::CompiledFrame& frame, Reason reason,
                                                   vm::Ref<vm::Object> reference, Replacement& replacement) {
  const auto tier = static_cast<int>(frame.code().tier);
  vm::HandleScope scope(thread);
  const vm::Handle<vm::Object> held = scope.hold(reference);
  std::shared_ptr<vm::StateExtractor> state = vm::takeRecoveredState(thread, frame.code());
  if (state == nullptr) state = std::make_shared<vm::StateExtractor>(frame);
  vm::StateExtractor& extractor = *state;
  if (reason == Reason::Exception) {
    for (size_t i = 0; i < extractor.scopeCount(); ++i)
      MethodProfile::of(*extractor.scope(i).method).sawException = true;
  }
  const vm::Scope& innermost = extractor.scope(extractor.scopeCount() - 1);
  if (frame.code().round > 0 && reason < Reason::SharedSession) noteFailureForCallers(extractor, reason);
  Tiering::instance().speculationFailed(frame.code(), *innermost.method, static_cast<int>(innermost.bci), reason);

  // The frame stays visible while objects are rebuilt: that keeps its classes loaded.
  extractor.rebuildObjects(thread);
  extractor.takeElidedLocks(thread);
  replacement.abandoned.emplace(thread, frame, true);
  fireDeoptimized(extractor, tier, reason);
  replacement.boundary.emplace(thread, vm::firstFreeSlot(*thread.stack.frame), vm::BoundaryKind::TierChange);
  vm::pushFrames(thread, extractor.states());
  return held;
}

// `reference` is the exception to throw, or the result of the call if that is a reference.
void resume(vm::Thread& thread, vm::SavedRegisters& registers, Resumption how, Reason reason,
            vm::Ref<vm::Object> reference, vm::Slot result = {}) {
  const StackLoan loan(thread);
  Replacement replacement;
  reference = replaceFrame(thread, vm::CompiledFrame(registers.exitSp()), reason, reference, replacement);
  if (how == Resumption::Throw) {
    thread.raise(reference);
  } else if (reference) {
    result = vm::Slot::of(reference.get());
  }
  replacement.abandoned->leave(registers, vm::resumeInInterpreter(thread, how, result));
}

// The error is made once the frames are the interpreter's, since making it runs Java code.
void throwAccessFault(vm::Thread& thread, vm::SavedRegisters& registers) {
  const StackLoan loan(thread);
  Replacement replacement;
  replaceFrame(thread, vm::CompiledFrame(registers.exitSp()), Reason::Uncounted, nullptr, replacement);
  vm::raiseAccessFault(thread);
  replacement.abandoned->leave(registers, vm::resumeInInterpreter(thread, Resumption::Throw, {}));
}

}  // namespace

void deoptimize(vm::Thread& thread, vm::SavedRegisters& registers) {
  const vm::CompiledFrame frame(registers.exitSp());
  const vm::Site& site = frame.site();
  if (site.kind == vm::SiteKind::RawAccess) return throwAccessFault(thread, registers);
  const bool rethrows = (frame.code().debugInfo.scope(site.scope).flags & vm::Scope::kRethrow) != 0;
  resume(thread, registers, rethrows ? Resumption::Throw : Resumption::Execute, static_cast<Reason>(site.reason),
         rethrows ? referenceIn(registers) : nullptr);
}

void deoptimizeAfterCall(vm::Thread& thread, vm::SavedRegisters& registers) {
  // The call of the deoptimiser stands just after the Java call, whose return address is the one that has a site.
  *reinterpret_cast<uintptr_t*>(registers.exitSp()) -= kCallBytes;
  const vm::CompiledFrame frame(registers.exitSp());
  if (registers.threw != 0) {
    return resume(thread, registers, Resumption::Throw, frame.code().isInvalid ? Reason::Uncounted : Reason::Exception,
                  referenceIn(registers));
  }
  const uint8_t flags = frame.code().debugInfo.scope(frame.site().scope).flags;
  if ((flags & vm::Scope::kReexecute) != 0)
    return resume(thread, registers, Resumption::Execute, Reason::Uncounted, nullptr);
  if ((flags & vm::Scope::kReturnsReference) == 0) {
    const vm::Slot result{
        registers.values[(flags & vm::Scope::kReturnsFloat) != 0 ? kFloatResultRegister : kResultRegister]};
    return resume(thread, registers, Resumption::AfterCall, Reason::Uncounted, nullptr, result);
  }
  // A runtime function returns a full pointer, which is never as small as a compressed one.
  if (registers.values[kResultRegister] > UINT32_MAX) registers.values[kResultRegister] >>= gc::referenceShift;
  resume(thread, registers, Resumption::AfterCall, Reason::Uncounted, referenceIn(registers));
}

void leaveToInterpreter(vm::Thread& thread, vm::SavedRegisters& registers) {
  resume(thread, registers, Resumption::Execute, Reason::Uncounted, nullptr);
}

void deoptimizeIfInvalid(vm::Thread& thread, vm::SavedRegisters& registers) {
  if (vm::CompiledFrame(registers.exitSp()).code().isInvalid) leaveToInterpreter(thread, registers);
}

void throwFromSlowPath(vm::Thread& thread, vm::SavedRegisters& registers) {
  resume(thread, registers, Resumption::Throw, Reason::Uncounted, thread.takeException());
}

void transferToLoop(vm::Thread& thread, vm::SavedRegisters& registers, const void* code) {
  if (!vm::hasRoomToDeoptimize(*thread.stack.frame)) return;
  const vm::CompiledFrame frame(registers.exitSp());
  const vm::DebugInfo& info = frame.code().debugInfo;
  const vm::Scope scope = info.scope(frame.site().scope);
  // Not a vector, because a continuation that yields drops this C++ frame.
  auto* slots = static_cast<vm::Slot*>(__builtin_alloca(scope.method->frameBytes));
  for (vm::Slot* next = slots; const vm::Chunk chunk : {scope.locals, scope.monitors}) {
    for (const vm::ValueLocation& location : info.values(chunk)) *next++ = frame.read(location);
  }
  AbandonedFrame abandoned(thread, frame, false);
  // The loop starts a new run of compiled frames; this record keeps the callers visible to stack walks.
  const vm::Boundary boundary(thread, vm::firstFreeSlot(*thread.stack.frame), vm::BoundaryKind::TierChange);
  abandoned.leave(registers, callLoopEntry(thread, code, slots));
}

int deoptimizedFramesOf(const vm::Thread& thread, const vm::Method& method) {
  return AbandonedFrame::countDeoptimized(thread, method);
}

bool handleFault(port::SignalContext& context) {
  const vm::CompiledMethod* code = vm::code_cache::find(context.pc());
  if (code == nullptr || !context.isMemoryFault()) return false;
  const uintptr_t returnAddress = context.pc() + 1;
  const vm::Site* site = code->safepointAt(returnAddress);
  if (site == nullptr) return false;
  const bool isNull = site->kind == vm::SiteKind::NullCheck && context.faultAddress() < port::kPageSize;
  const bool isCutOff = site->kind == vm::SiteKind::RawAccess && context.signal() == SIGBUS;
  if (!isNull && !isCutOff) return false;
  // Make it look as though the faulting instruction had called the deoptimiser.
  context.sp() -= sizeof(uintptr_t);
  *reinterpret_cast<uintptr_t*>(context.sp()) = returnAddress;
  context.pc() = reinterpret_cast<uintptr_t>(stubs()[SlowPath::Deoptimize]);
  return true;
}

void patchCallsToDeoptimize(vm::CompiledMethod& code) {
  for (const vm::Site& site : code.debugInfo.sites()) {
    if (site.kind == vm::SiteKind::Call) patchToDeoptimize(&code.code[site.offset]);
  }
}

}  // namespace jit
