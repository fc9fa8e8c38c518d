#include "vm/dump/crash_report.h"

#include "port/native_stack.h"
#include "vm/code/code_cache.h"
#include "vm/model/class.h"
#include "vm/stack/stack_walker.h"
#include "vm/threads/thread_object.h"

namespace vm {
namespace {

// The compiled method whose return address is at `slot`, if it called from no safepoint.
const CompiledMethod* leafCallerAt(uintptr_t slot) {
  uintptr_t pc = slot == 0 ? 0 : *reinterpret_cast<const uintptr_t*>(slot);
  const CompiledMethod* code = code_cache::find(pc);
  return code != nullptr && code->safepointAt(pc) == nullptr ? code : nullptr;
}

}  // namespace

void recordLeafCaller(port::SignalContext& context) {
  Thread* thread = Thread::currentOrNull();
  if (thread == nullptr || code_cache::find(context.pc()) != nullptr) return;
  const uintptr_t slot = port::oldestReturnAddressSlot(context.pc());
  if (leafCallerAt(slot) != nullptr) thread->stack.exitSp = slot;
}

std::string describeFault(port::SignalContext& context) {
  constexpr uintptr_t kLargestFrame = 64 << 10;
  constexpr uintptr_t kRedZone = 128;
  std::string text =
      fmt::format("\nThe VM has crashed: SIG{} at pc {:#x}", port::signalName(context.signal()), context.pc());
  text += context.isMemoryFault() ? fmt::format(", address {:#x}\n", context.faultAddress()) : "\n";
  if (context.isMemoryFault() && context.faultAddress() - (context.sp() - kRedZone) < kLargestFrame)
    text += "Native code has overflowed the thread's stack. -Xss sets its size.\n";
  for (int i = 0; i < 16; ++i) {
    text += fmt::format("  {:>3} {:016x}{}", port::kRegisterNames[i], context.reg(static_cast<port::Register>(i)),
                        i % 4 == 3 ? "\n" : "");
  }
  return text;
}

std::string describeJavaStack(port::SignalContext& context) {
  constexpr int kMostFrames = 40;
  Thread* thread = Thread::currentOrNull();
  if (thread == nullptr) return "It is not a thread of the VM.\n";
  std::string text = fmt::format("Java stack of \"{}\":\n", threadName(*thread));
  // Compiled code that has not called out leaves no account of where it is, so the walk begins at its caller.
  if (const CompiledMethod* code = code_cache::find(context.pc())) {
    text += fmt::format("  in the compiled code of {}\n", code->method->qualifiedName());
    thread->stack.exitSp = context.sp() + code->frameBytes;
  } else if (const CompiledMethod* caller = leafCallerAt(thread->stack.exitSp)) {
    text += fmt::format("  in a C function called by the compiled code of {}\n", caller->method->qualifiedName());
    thread->stack.exitSp += sizeof(uintptr_t) + caller->frameBytes;
  }
  int frames = 0;
  walkStack(*thread, [&](const Activation& frame) {
    int line = frame.method->lineNumber(frame.bci);
    text += fmt::format("  at {}{}{}\n", frame.method->qualifiedName(), line < 0 ? "" : fmt::format(" line {}", line),
                        frame.isCompiled ? " (compiled)" : "");
    return ++frames < kMostFrames ? Walk::Continue : Walk::Stop;
  });
  return text;
}

}  // namespace vm
