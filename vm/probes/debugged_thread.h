// What a debugger has asked of one Java thread, platform or virtual. The thread itself may use this while it is
// Running, and any other thread only while the world is stopped.
//
// A frame is named by its *height*, the number of frames from it to the oldest. Unlike an address, that stays the same
// when the frame is deoptimised, or moves to another carrier.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "vm/model/global_roots.h"
#include "vm/probes/probe_events.h"
#include "vm/stack/frame_cursor.h"
#include "vm/support/function_ref.h"

namespace vm {

class StateExtractor;

size_t heightOf(FrameCursor frame);
size_t heightOfNewest(const Thread& thread);

// Ends a frame early. The frame does that itself, at its next probe.
struct FrameAction {
  enum class Kind : uint8_t {
    Return,
    Pop,
    RepeatCall,  // the second half of Pop, in the caller
  };

  Kind kind;
  size_t height;
  HandleList handles;
  std::vector<HeldValue> values;  // the result, or the slots of the call's arguments
};

// A compiled frame cannot be changed in place, and it may lie deep in a stack, where it cannot be deoptimised yet. So
// its state is extracted early, the debugger works on that, and the deoptimiser later uses it in place of the frame.
struct RecoveredFrame {
  const CompiledMethod* code;
  size_t height;  // of the innermost scope
  std::shared_ptr<StateExtractor> state;
};

struct DebuggedThread {
  struct FramePop {
    const Method* identity;
    size_t height;
    void* requester;  // comes back in the event

    bool operator==(const FramePop&) const = default;
  };

  uint32_t interests = 0;  // besides those that all threads have
  std::vector<FramePop> framePops;
  std::unique_ptr<FrameAction> action;
  std::vector<RecoveredFrame> recovered;
};

// A thread's id is Thread.tid.
DebuggedThread* findDebuggedThread(int64_t threadId);
void forgetDebuggedThread(int64_t threadId);  // called by that thread, as it ends
// From now on `thread` runs the frames of this Java thread.
void switchDebuggedThread(Thread& thread, int64_t threadId);
// Call this when the thread has changed its own DebuggedThread.
void refreshInterests(Thread& thread);

void changeDebuggedThread(int64_t threadId, FunctionRef<void(DebuggedThread&)> change);
// The world must be stopped. `common` is for all threads, and `ofThreads` for some besides.
void setInterests(uint32_t common, const std::unordered_map<int64_t, uint32_t>& ofThreads);

// The frames of a continuation that is not a virtual thread leave the thread when it yields.
void dropFramePopsAboveNewest(Thread& thread);

// Whether the thread's newest frame, which is interpreted, must stay so.
bool forbidsLoopReplacement(const Thread& thread);
// For the thread's newest frame, which is compiled. Returns null unless a debugger has recovered it.
std::shared_ptr<StateExtractor> takeRecoveredState(Thread& thread, const CompiledMethod& code);

}  // namespace vm
