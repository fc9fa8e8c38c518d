// Unloading classes, in two steps so that the pause is short.
//
// The pause only cuts the dead loaders off from all that a running program can reach. Their memory is freed after the
// world has resumed, and between two compilations, because a compilation may still be reading it.
#pragma once

#include "gc/client.h"
#include "vm/model/thread.h"
#include "vm/support/function_ref.h"

namespace vm {

// The first step, with the world stopped.
gc::Client::Unloaded unloadClasses();

// The right to compile, or to free unloaded classes, which one thread has at a time. Taking the turn and ending it both
// free whatever has been unloaded, and may reach a safepoint. A request to suspend the holder waits until the end.
class MetadataTurn {
 public:
  explicit MetadataTurn(Thread& thread);
  ~MetadataTurn();
  MetadataTurn(const MetadataTurn&) = delete;
  MetadataTurn& operator=(const MetadataTurn&) = delete;

 private:
  Thread& thread_;
};

// The second step, for a Running thread that must not wait. If any thread has the turn, this leaves the work to it.
// `betweenSteps` is called often, and may reach a safepoint.
void freeUnloadedClassesUnlessBusy(FunctionRef<void()> betweenSteps);

// A dead loader holds far more metadata than heap, so waiting for the heap to fill would unload it too late.
void collectIfMetadataHasGrown(Thread& thread);

}  // namespace vm
