#include "vm/dump/crash_report.h"

#include "port/native_stack.h"
#include "vm/code/code_cache.h"
#include "vm/model/class.h"
#include "vm/stack/interrupted_stack.h"
#include "vm/threads/thread_object.h"

namespace vm {

void recordLeafCaller(port::SignalContext& context) {
  Thread* thread = Thread::currentOrNull();
  if (thread == nullptr || code_cache::find(context.pc()) != nullptr) return;
  recordLeafCall(*thread, port::oldestReturnAddressSlot(context.pc()));
}

std::string describeFault(port::SignalContext& context) {
  constexpr uintptr_t kLargestFrame = 64 << 10;
  constexpr uintptr_t kRedZone = 128;  // the bytes below the stack pointer that a function may use
  std::string text =
      fmt::format("\nThe VM has crashed: SIG{} at pc {:#x}", port::signalName(context.signal()), context.pc());
  text += context.isMemoryFault() ? fmt::format(", address {:#x}\n", context.faultAddress()) : "\n";
  // A fault this close to the stack pointer means that the stack has overflowed.
  if (context.isMemoryFault() && context.faultAddress() - (context.sp() - kRedZone) < kLargestFrame)
    text += "Native code has overflowed the thread's stack. -Xss sets its size.\n";
  constexpr size_t kRegistersPerLine = 4;
  for (size_t i = 0; i < std::size(port::kRegisterNames); ++i) {
    text += fmt::format("  {:>3} {:016x}{}", port::kRegisterNames[i], context.reg(static_cast<port::Register>(i)),
                        (i + 1) % kRegistersPerLine == 0 ? "\n" : "");
  }
  return text;
}

std::string describeJavaStack(port::SignalContext& context) {
  constexpr int kMostFrames = 40;
  Thread* thread = Thread::currentOrNull();
  if (thread == nullptr) return "It is not a thread of the VM.\n";
  std::string text = fmt::format("Java stack of \"{}\":\n", threadName(*thread));
  if (const auto [code, wasInLeaf] = dropFrameWithoutSite(*thread, context.pc(), context.sp()); code != nullptr) {
    text += fmt::format("  in {}the compiled code of {}\n", wasInLeaf ? "a C function called by " : "",
                        code->method->qualifiedName());
  }
  int frames = 0;
  for (FrameCursor frame(*thread); frame; frame.next()) {
    int line = frame.method().lineNumber(frame.bci());
    text += fmt::format("  at {}{}{}\n", frame.method().qualifiedName(), line < 0 ? "" : fmt::format(" line {}", line),
                        frame.isCompiled() ? " (compiled)" : "");
    if (++frames == kMostFrames) break;
  }
  return text;
}

}  // namespace vm
