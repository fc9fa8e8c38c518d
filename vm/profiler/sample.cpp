#include "vm/profiler/sample.h"

#include "port/signals.h"
#include "vm/stack/interrupted_stack.h"

namespace vm::profiler {
namespace {

uint32_t positionOf(const FrameCursor& frame) {
  if (frame.physical().isLost()) return 0;
  return frame.isCompiled() ? frame.bci() : lowAddress(frame.physical().record().ip);
}

void addFrames(FrameCursor frame, Sample& sample) {
  if (frame) sample.position = positionOf(frame);
  for (; frame && sample.depth < Sample::kMostFrames; frame.next())
    sample.frames[sample.depth++] = frame.physical().isLost() ? kLostFrames : lowAddress(&frame.method());
  if (sample.depth == Sample::kMostFrames) sample.frames[sample.depth++] = kLostFrames;
}

// Guesses from the registers whether an interpreter handler was running. Every handler takes the instruction, the slots
// and the thread as its first three arguments (rdi, rsi and rdx), and passes them to the next handler in the same
// registers. The frame's own `ip` is up to date only during a call into the runtime or another method.
void noteInterpreter(const Thread& thread, port::SignalContext& context, Sample& sample) {
  const Frame& frame = *thread.stack.frame;
  const uintptr_t instruction = context.reg(port::Register::Rdi);
  const bool hasInstruction = port::kMetadataRange.contains(instruction);
  const bool hasSlots = context.reg(port::Register::Rsi) == reinterpret_cast<uintptr_t>(frame.slots);
  const bool hasThread = context.reg(port::Register::Rdx) == reinterpret_cast<uintptr_t>(&thread);
  if (frame.method == nullptr) {
    sample.work = Work::Runtime;
  } else if (hasThread || (hasSlots && hasInstruction)) {
    sample.work = Work::Interpreted;
    if (hasInstruction) sample.position = instruction;
  } else {
    sample.work = frame.ip == nullptr ? Work::Native : Work::Runtime;
  }
}

}  // namespace

void takeSample(const Thread& thread, port::AddressRange stack, port::SignalContext& context, Sample& sample) {
  const InterruptedStack interrupted(thread, stack, context.pc(), context.sp());
  addFrames(interrupted.frames(), sample);
  switch (interrupted.place()) {
    case InterruptedStack::Place::CompiledCode:
      sample.work = interrupted.runningCode().tier == Tier::Optimized ? Work::Optimized : Work::Quick;
      break;
    case InterruptedStack::Place::Runtime:
      sample.work = Work::Runtime;
      break;
    case InterruptedStack::Place::Leaf:
      sample.work = Work::Native;
      break;
    case InterruptedStack::Place::Record:
      noteInterpreter(thread, context, sample);
      break;
  }
}

}  // namespace vm::profiler
