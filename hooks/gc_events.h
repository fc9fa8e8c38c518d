// The collector. Apart from HeapCreated, each fires on the collecting thread while the world is stopped. A pause is:
//
//   PauseStarted, then for each cycle (CycleStarted, phases and resizes, CycleEnded), then PauseEnded
//
// Sizes are in bytes. A number that has no meaning for the collector in use is 0.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hooks {

// The heap is reserved, and holds nothing yet.
struct HeapCreated {
  const char* policy;
  size_t initialBytes;
  size_t maxBytes;
  unsigned threads;
};

enum class PauseCause : uint8_t {
  NurseryFull,
  TenureFull,
  Requested,
  AlreadySatisfied,  // never given: a thread that finds room after another has collected makes no pause
};

// Every thread has stopped for the collector.
struct PauseStarted {
  PauseCause cause;
  const char* reason;     // of a requested pause; else null
  size_t bytesRequested;  // of the allocation that failed
  uintptr_t requester;    // like lastToStop, a number that tells threads apart
  int64_t nanosToStop;
  uint32_t threadsStopped;
  uintptr_t lastToStop;
  const char* lastToStopName;
};

// The threads are about to go on.
struct PauseEnded {
  int64_t nanos;  // with the time to stop
  bool allocationSatisfied;
  bool allocatedInNursery;
};

enum class CycleKind : uint8_t { Scavenge, Global };

// A policy with a single space reports it as tenure.
struct HeapOccupancy {
  size_t nurseryUsed;
  size_t nurseryFree;  // for new objects: room in the survivor spaces is neither used nor free
  size_t nurseryTotal;
  size_t survivorTotal;  // the empty survivor space; part of nurseryTotal
  size_t tenureUsed;
  size_t tenureTotal;

  [[nodiscard]] size_t used() const { return nurseryUsed + tenureUsed; }
  [[nodiscard]] size_t total() const { return nurseryTotal + tenureTotal; }
};

// Since the cycle before.
struct AllocationVolume {
  uint64_t inBuffers;
  uint64_t outsideBuffers;
  uint64_t discarded;  // the unused ends of buffers
  uintptr_t largestConsumer;
  const char* largestConsumerName;
  uint64_t largestConsumerBytes;
};

// A scavenge or a global collection begins.
struct CycleStarted {
  CycleKind kind;
  HeapOccupancy occupancy;
  AllocationVolume allocated;
};

// A cycle has ended, with all its phases.
struct CycleEnded {
  CycleKind kind;
  HeapOccupancy occupancy;
  int64_t nanos;
  int64_t userNanos;
  int64_t systemNanos;
  int64_t stallNanos;  // that collector threads spent looking for work
  unsigned activeThreads;
};

struct ObjectVolume {
  uint64_t objects;
  uint64_t bytes;
};

struct ClearedCount {
  uint64_t candidates;
  uint64_t cleared;
};

struct WeakCounts {
  ClearedCount soft;
  ClearedCount weak;
  ClearedCount finalizable;
  ClearedCount phantom;
  ClearedCount strings;
  ClearedCount monitors;
  int64_t softAgeLimitSeconds;  // soft references unused for longer were candidates
  int64_t softAgeMaxSeconds;    // the limit in an empty heap
};

// What was live in the nursery has been copied.
struct ScavengeEnded {
  int64_t nanos;
  unsigned tenureAge;
  unsigned edenPercent;  // of the nursery
  ObjectVolume survived;
  ObjectVolume promoted;
  ObjectVolume survivorOverflow;  // promoted early, because the survivor space was full
  ObjectVolume tenureOverflow;    // placed beyond the heap's limit: the scavenge failed, and a global cycle follows
  uint64_t survivorDiscarded;
  uint64_t tenureDiscarded;
  size_t tenureGrowth;
  uint64_t dirtyCards;
  WeakCounts weak;
};

// A global cycle has found what is live.
struct MarkEnded {
  int64_t nanos;
  ObjectVolume live;
  WeakCounts weak;
};

// The loaders that marking did not reach are gone.
struct ClassUnloadingEnded {
  int64_t nanos;
  uint32_t loaderCandidates;
  uint32_t loaders;
  uint32_t classes;
};

// The free lists of tenure have been rebuilt.
struct SweepEnded {
  int64_t nanos;
};

// A global cycle has moved what was live in the nursery to tenure.
struct NurseryEmptied {
  int64_t nanos;
  ObjectVolume promoted;
};

// What is live in tenure has been slid together.
struct CompactionEnded {
  int64_t nanos;
  ObjectVolume moved;
  const char* reason;
};

// The nursery or tenure has grown or shrunk.
struct HeapResized {
  bool isNursery;
  size_t oldBytes;
  size_t newBytes;
  int64_t nanos;
  const char* reason;
};

// Between cycles: a scavenge would not do, or has not, so a global cycle follows.
struct ScavengeEscalated {
  const char* reason;
};

}  // namespace hooks
