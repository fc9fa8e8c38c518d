// Thawing: puts the frames of a stack image back on a thread's stacks, and runs them.
#pragma once

#include "vm/stack/stack_image.h"
#include "vm/support/function_ref.h"

namespace vm {

// Whether the frames would fit above the record `base`, whose C++ frame is at `sp`, with `spareBytes` left over.
bool hasRoomToThaw(const Thread& thread, const Frame& base, uintptr_t sp, const StackImage::Header& image,
                   size_t spareBytes);

// Runs the frames above the thread's newest record until the oldest of them returns or throws. The image must be
// raw, and is not read after the first safepoint. Once all frames are in place, `finishNewest` gives the
// result of the newest frame's current call or instruction. A compiled frame that has got a lock needs none.
void thaw(Thread& thread, StackImage image, FunctionRef<Slot()> finishNewest);

}  // namespace vm
