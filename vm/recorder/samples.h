// Execution samples. A timer signal interrupts threads as they use the processor, and its handler keeps what
// profiler::takeSample finds. A handler can neither lock nor allocate, so the samples become events only later.
#pragma once

namespace vm::recorder {

// Writes the events for the samples that have been taken. The thread must be Running, and reaches no safepoint.
void collectSamples();
// Call this when methods have been freed.
void forgetSampledMethods();

}  // namespace vm::recorder
