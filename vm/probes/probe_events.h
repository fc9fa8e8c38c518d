// The events that probes fire, each only in a thread that has the matching interest. Their listeners may block, run
// Java code and collect. No exception is pending meanwhile.
#pragma once

#include "vm/code/decoded_method.h"
#include "vm/model/members.h"
#include "vm/model/thread.h"

namespace vm {

// A Java value that survives collections.
struct HeldValue {
  Type type = Type::Void;
  Slot bits{};
  Handle<Object> reference;

  // `keeper` is a Thread or a HandleList.
  template <typename Keeper>
  static HeldValue of(Keeper& keeper, Type type, Slot slot) {
    if (type != Type::Reference) return {type, slot, nullptr};
    return {type, {}, keeper.hold(Ref<Object>(slot.object()))};
  }
  [[nodiscard]] Slot slot() const { return type == Type::Reference ? Slot::of(reference.get().get()) : bits; }
};

// Where the newest frame of a thread is.
struct ProbePlace {
  Thread* thread;
  Method* body;
  int bci;
};

// The newest frame must be interpreted or native.
inline ProbePlace placeOf(Thread& thread) {
  const Frame& frame = *thread.stack.frame;
  return {&thread, frame.method, frame.ip != nullptr ? frame.ip->bci : 0};
}

struct Stepped : ProbePlace {};
struct BreakpointReached : ProbePlace {};
struct FrameEntered : ProbePlace {};

struct FrameExiting : ProbePlace {
  bool isByException;
  HeldValue result;
};

// A frame for which DebuggedThread::framePops has a request is about to end.
struct RequestedFramePopping : ProbePlace {
  bool isByException;
  void* requester;
};

struct WatchedFieldUsed : ProbePlace {
  const Field* field;
  Handle<Object> holder;  // null for a static field
  HeldValue written;      // Void for a read
};

// The first Java frame that an exception reaches has it.
struct ThrowSeen : ProbePlace {
  Handle<Object> exception;
};

// The frame is at the start of a handler.
struct CatchSeen : ProbePlace {
  Handle<Object> exception;
};

}  // namespace vm
