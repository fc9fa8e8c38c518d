// The locals, operands and monitors of a frame, as java.lang.LiveStackFrame gives them.
#pragma once

#include "vm/stack/frame_cursor.h"

namespace vm {

// `info` is a LiveStackFrameInfo.
Result<> describeLiveFrame(Thread& thread, const FrameCursor& frame, Handle<Object> info);

}  // namespace vm
