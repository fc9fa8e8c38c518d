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

// The right to compile. Unloaded classes are freed only while no thread has a turn: taking one and ending one both free
// them if they can, and may reach a safepoint. While any wait to be freed, no new turn begins. A request to suspend the
// holder waits until the end.
class MetadataTurn {
 public:
  enum class Kind : uint8_t { Shared, Alone };

  MetadataTurn(Thread& thread, Kind kind);
  ~MetadataTurn();
  MetadataTurn(const MetadataTurn&) = delete;
  MetadataTurn& operator=(const MetadataTurn&) = delete;

 private:
  Thread& thread_;
  Kind kind_;
};

// The second step, for a Running thread that must not wait. If any thread has a turn, this leaves the work to it.
// `betweenSteps` is called often, and may reach a safepoint.
void freeUnloadedClassesUnlessBusy(FunctionRef<void()> betweenSteps);

// A dead loader holds far more metadata than heap, so waiting for the heap to fill would unload it too late.
void collectIfMetadataHasGrown(Thread& thread);

}  // namespace vm
