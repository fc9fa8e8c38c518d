// Thawing: puts the frames of a stack image back on a thread's stacks, and runs them.
#pragma once

#include "vm/stack/stack_image.h"
#include "vm/support/function_ref.h"

namespace vm {

// Whether the frames would fit above the record `base`, whose C++ frame is at `sp`, with `spareBytes` left over.
bool hasRoomToThaw(const Thread& thread, const Frame& base, uintptr_t sp, const StackImage::Header& image,
                   size_t spareBytes);

// Runs the frames above the thread's newest record until the oldest of them returns or throws. The image must have its
// roots in place, and is not read after the first safepoint. If its newest frame is not compiled, `finishNewest` is
// called once all frames are in place. That gives the result of the frame's current instruction or native method.
void thaw(Thread& thread, StackImage image, FunctionRef<Slot()> finishNewest);

}  // namespace vm
