// Describes a frame's locals, operands and monitors for java.lang.LiveStackFrame.
#pragma once

#include "vm/stack/frame_cursor.h"

namespace vm {

// Fills in `info`, which is a LiveStackFrameInfo.
Result<> describeLiveFrame(Thread& thread, const FrameCursor& frame, Handle<Object> info);

}  // namespace vm
