// Finds virtual threads. The VM keeps no list of them: each is only an object in the heap.
//
// The core of a VM that had no virtual threads, or that ran JDK 17, simply has none.
#pragma once

#include "ddr/inspect/heap_view.h"
#include "ddr/inspect/stack_image_view.h"

namespace ddr {

// The java.lang.VirtualThread that is mounted on a vm::Thread, or 0.
uint64_t virtualThreadOn(const Value& thread);

// Every virtual thread that has not ended, in order of id. This walks the heap.
std::vector<uint64_t> allVirtualThreads(const Target& target, const HeapView& heap, Report& report);

// Most virtual threads have no name, and are then called by their id, as in "#23".
std::string virtualThreadName(const HeapView& heap, uint64_t virtualThread);
std::string virtualThreadState(const Target& target, const HeapView& heap, uint64_t virtualThread);
// The vm::Thread on which it is mounted.
std::optional<Value> carrierOf(const Target& target, const HeapView& heap, uint64_t virtualThread);
// Its frames, if they are in the heap. They are not while it is mounted, nor before it first runs.
std::optional<StackImageView> stackImageOf(const Target& target, const HeapView& heap, uint64_t virtualThread);

}  // namespace ddr
