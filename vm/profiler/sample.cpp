#include "vm/profiler/sample.h"

#include "port/signals.h"
#include "vm/stack/interrupted_stack.h"

namespace vm::profiler {
namespace {

SampledFrame sampleOf(const FrameCursor& frame) {
  if (frame.physical().isLost()) return {kLostFrames};
  const uint32_t position = frame.isCompiled() ? frame.bci() : lowAddress(frame.physical().record().ip);
  return {lowAddress(&frame.method()), position, frame.isCompiled(), frame.isInlined()};
}

void addFrames(FrameCursor frame, Sample& sample) {
  for (; frame && sample.depth < Sample::kMostFrames; frame.next()) sample.frames[sample.depth++] = sampleOf(frame);
  if (sample.depth == Sample::kMostFrames) sample.frames[sample.depth++] = {kLostFrames};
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
    if (hasInstruction) sample.frames[0].position = instruction;
  } else {
    sample.work = frame.ip == nullptr ? Work::Native : Work::Runtime;
  }
}

}  // namespace

// The address of a decoded Instruction is larger than any bci.
int bciAt(const Method& method, uint32_t position) {
  if (position < method.codeLength) return static_cast<int>(position);
  const auto* instruction = fromLowAddress<const Instruction>(position);
  for (const DecodedMethod* code : {method.decoded.get(), method.decodedPlainly.get()}) {
    if (code == nullptr || !code->contains(instruction)) continue;
    // The position came from a register, which may point to an operand.
    return code->instructions[(position - lowAddress(code->instructions.data())) / sizeof(Instruction)].bci;
  }
  return -1;
}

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
