// Reads and writes the locals of a frame of any tier. Nothing here reaches a safepoint.
#pragma once

#include <memory>

#include "vm/interpreter/state_extractor.h"
#include "vm/probes/debugged_thread.h"

namespace vm {

class FrameLocals {
 public:
  // `state` is that of the frame's thread, or null.
  FrameLocals(const FrameCursor& frame, const DebuggedThread* state);

  // The type is Void if the slot holds nothing, or nothing that can be trusted.
  [[nodiscard]] FrameValue read(size_t slot) const;
  // The value must be of the kind that `read` gives.
  void write(size_t slot, FrameValue value);

  // A compiled frame must first be recovered (see RecoveredFrame) for a write, and for a read of an eliminated object.
  [[nodiscard]] bool needsRecovery(size_t slot, bool isWrite) const;
  // Between these two, the caller invalidates the frame's code and rebuilds the extracted objects. `adopt` returns
  // false if the frame has gone meanwhile.
  [[nodiscard]] RecoveredFrame extract() const;
  [[nodiscard]] bool adopt(RecoveredFrame extracted, DebuggedThread& state) const;

 private:
  [[nodiscard]] bool isFrame(const RecoveredFrame& recovered) const;

  FrameCursor frame_;
  StateExtractor* recovered_ = nullptr;
};

// False for a compiled frame that has stopped to allocate, which only an agent's callback for that allocation sees.
bool canDeoptimize(const FrameCursor& frame);

}  // namespace vm
