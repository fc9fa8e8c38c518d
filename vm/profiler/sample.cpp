// walkStack needs a thread that has stopped at a site. This walk starts at any instruction, so it checks every address
// before it reads there, and believes a run of compiled frames only if it ends in the stub that entered it.
#include "vm/profiler/sample.h"

#include "port/signals.h"
#include "vm/code/code_cache.h"
#include "vm/model/thread.h"

namespace vm::profiler {
namespace {

constexpr size_t kWord = sizeof(uintptr_t);
constexpr size_t kMostPushedWords = 3;  // by compiled code, as the arguments of a stub
constexpr size_t kMostStubWords = 40;   // between a stub's stack pointer and its return address

bool isInStubs(uintptr_t pc) { return pc - port::kCodeCacheRange.start < code_cache::kStubBytes; }

const CompiledMethod* installedCodeAt(uintptr_t pc) {
  const CompiledMethod* code = code_cache::find(pc);
  return code != nullptr && code->offsetOf(pc) < acquire(code->instructionBytes) ? code : nullptr;
}

// An epilogue pops the frame, may set or clear the carry flag, and returns.
bool hasFrameAt(const CompiledMethod& code, uint32_t offset) {
  constexpr uint8_t kClc = 0xf8;
  constexpr uint8_t kStc = 0xf9;
  constexpr uint8_t kRet = 0xc3;
  const uint8_t* next = &code.code[offset];
  return offset >= code.prologueBytes && next[*next == kClc || *next == kStc ? 1 : 0] != kRet;
}

class SampleTaker {
 public:
  SampleTaker(const Thread& thread, port::AddressRange stack, Sample& sample)
      : thread_(thread), stack_(stack), sample_(sample) {}

  void run(port::SignalContext& context) {
    // What lies below the stack pointer is dead. It is off the stack while a fault is being handled.
    if (stack_.contains(context.sp())) stack_.start = context.sp();
    if (const CompiledMethod* code = installedCodeAt(context.pc())) {
      addRunningCode(*code, context.pc(), context.sp());
    } else if (isInStubs(context.pc())) {
      addStubCaller(context.sp());
    } else if (!addCallerOfRuntime()) {
      noteInterpreter(context);
    }
    for (const Frame* frame = thread_.stack.frame; frame != thread_.stack.oldestFrame && !isFull(); ++frame) {
      if (frame->method != nullptr) {
        add(lowAddress(frame->method), lowAddress(frame->ip));
      } else if (frame->exitSp != 0 && !addRun(frame->exitSp)) {
        add(kLostFrames, 0);
      }
    }
    if (runningAt_ != 0) sample_.position = runningAt_;
    if (isFull()) sample_.frames[sample_.depth++] = kLostFrames;
  }

 private:
  [[nodiscard]] bool isFull() const { return sample_.depth == Sample::kMostFrames; }
  // Searches of the stack cross the gaps that AddressSanitizer guards.
  [[nodiscard, gnu::no_sanitize_address]] uintptr_t wordAt(uintptr_t address) const {
    return stack_.contains(address) && address % kWord == 0 ? *reinterpret_cast<const uintptr_t*>(address) : 0;
  }

  void add(MethodKey method, uint32_t position) {
    if (sample_.depth == 0) sample_.position = position;
    if (!isFull()) sample_.frames[sample_.depth++] = method;
  }

  // Of the instruction that ends at or after the offset.
  void addScopes(const CompiledMethod& code, uint32_t offset) {
    const Site* site = code.debugInfo.siteFrom(offset);
    if (site == nullptr) return add(lowAddress(code.method), 0);
    for (Chunk chunk = site->scope; chunk != 0;) {
      const Scope scope = code.debugInfo.scope(chunk);
      add(lowAddress(scope.method), scope.bci);
      chunk = scope.caller;
    }
  }

  // `exitSp` should hold a return address. If it does not, adds nothing.
  bool addRun(uintptr_t exitSp) {
    const size_t depth = sample_.depth;
    while (const CompiledMethod* code = installedCodeAt(wordAt(exitSp))) {
      if (isFull()) return true;
      addScopes(*code, code->offsetOf(wordAt(exitSp)));
      exitSp += kWord + code->frameBytes;
    }
    if (isInStubs(wordAt(exitSp))) return true;
    sample_.depth = depth;
    return false;
  }

  void addNewestFrame(const CompiledMethod& code, uint32_t offset, uintptr_t frameEnd) {
    sample_.work = code.tier == Tier::Optimized ? Work::Optimized : Work::Quick;
    addScopes(code, offset);
    for (size_t pushed = 0; pushed <= kMostPushedWords; ++pushed) {
      if (addRun(frameEnd + pushed * kWord)) return;
    }
    add(kLostFrames, 0);
  }

  void addRunningCode(const CompiledMethod& code, uintptr_t pc, uintptr_t sp) {
    const uint32_t offset = code.offsetOf(pc);
    addNewestFrame(code, offset + 1, sp + (hasFrameAt(code, offset) ? code.frameBytes : 0));
  }

  void addStubCaller(uintptr_t sp) {
    sample_.work = Work::Runtime;
    for (uintptr_t at = sp; at < sp + kMostStubWords * kWord; at += kWord) {
      if (const CompiledMethod* code = installedCodeAt(wordAt(at)))
        return addNewestFrame(*code, code->offsetOf(wordAt(at)), at + kWord + code->frameBytes);
    }
  }

  // A C function that does the work of a Java method is called from no safepoint.
  bool addCallerOfRuntime() {
    if (!addRun(thread_.stack.exitSp)) return false;
    const uintptr_t pc = wordAt(thread_.stack.exitSp);
    const CompiledMethod* code = installedCodeAt(pc);
    sample_.work = code == nullptr || code->safepointAt(pc) != nullptr ? Work::Runtime : Work::Native;
    return true;
  }

  // A handler gets the instruction, the slots and the thread, and passes them on in the same registers. The frame's own
  // record has the instruction only while the runtime or a callee works for it.
  void noteInterpreter(port::SignalContext& context) {
    const Frame& frame = *thread_.stack.frame;
    const uintptr_t instruction = context.reg(port::Register::Rdi);
    const bool hasInstruction = port::kMetadataRange.contains(instruction);
    const bool hasSlots = context.reg(port::Register::Rsi) == reinterpret_cast<uintptr_t>(frame.slots);
    const bool hasThread = context.reg(port::Register::Rdx) == reinterpret_cast<uintptr_t>(&thread_);
    if (frame.method == nullptr) {
      sample_.work = Work::Runtime;
    } else if (hasThread || (hasSlots && hasInstruction)) {
      sample_.work = Work::Interpreted;
      if (hasInstruction) runningAt_ = instruction;
    } else {
      sample_.work = frame.ip == nullptr ? Work::Native : Work::Runtime;
    }
  }

  const Thread& thread_;
  port::AddressRange stack_;
  Sample& sample_;
  uint32_t runningAt_ = 0;
};

}  // namespace

void takeSample(const Thread& thread, port::AddressRange stack, port::SignalContext& context, Sample& sample) {
  SampleTaker(thread, stack, sample).run(context);
}

}  // namespace vm::profiler
