// The events of the collector. hooks/declarations.h explains the notation.
#pragma once

#include "hooks/declarations.h"

namespace hooks {

HOOKS_TOPIC("gc",
            "The collector. Each event fires on the collecting thread while the world is stopped, unless it says "
            "otherwise, and no two fire at once. A pause is:\n"
            "\n"
            "  PauseStarted, then for each cycle (CycleStarted, phases and resizes, CycleEnded), then PauseEnded\n"
            "\n"
            "A concurrent collection spans many pauses, and some of them hold no cycle:\n"
            "\n"
            "  ConcurrentKickoff, MarkIncrementEnded for each try to finish, a global cycle, ConcurrentEnded\n"
            "\n"
            "Sizes are in bytes. A number that has no meaning for the collector in use is 0.");

HOOKS_EVENT(HeapCreated, "The heap is reserved, and holds nothing yet.") {
  HOOKS_FIELD(const char*, policy);
  HOOKS_FIELD(size_t, initialBytes);
  HOOKS_FIELD(size_t, maxBytes);
  HOOKS_FIELD(unsigned, threads);
};

HOOKS_ENUM(PauseCause,
           "AlreadySatisfied is never given: a thread that finds room after another has collected makes no pause. "
           "Concurrent is a step of a concurrent collection.",
           NurseryFull, TenureFull, Requested, AlreadySatisfied, Concurrent);

HOOKS_EVENT(PauseStarted, "Every thread has stopped for the collector.") {
  HOOKS_FIELD(PauseCause, cause);
  HOOKS_FIELD(const char*, reason, "of a requested or concurrent pause; else null");
  HOOKS_FIELD(size_t, bytesRequested, "of the allocation that failed");
  HOOKS_FIELD(uintptr_t, requester, "like lastToStop, a number that tells threads apart");
  HOOKS_FIELD(int64_t, nanosToStop);
  HOOKS_FIELD(uint32_t, threadsStopped);
  HOOKS_FIELD(uintptr_t, lastToStop);
  HOOKS_FIELD(const char*, lastToStopName);
};

HOOKS_PART(HeapOccupancy, "A policy with a single space reports it as tenure.") {
  HOOKS_FIELD(size_t, nurseryUsed);
  HOOKS_FIELD(size_t, nurseryFree, "for new objects: room in the survivor spaces is neither used nor free");
  HOOKS_FIELD(size_t, nurseryTotal);
  HOOKS_FIELD(size_t, survivorTotal, "the empty survivor space; part of nurseryTotal");
  HOOKS_FIELD(size_t, tenureUsed);
  HOOKS_FIELD(size_t, tenureTotal);

  HOOKS_SUM(used, nurseryUsed, tenureUsed);
  HOOKS_SUM(total, nurseryTotal, tenureTotal);
};

HOOKS_EVENT(PauseEnded, "The threads are about to go on.") {
  HOOKS_FIELD(int64_t, nanos, "with the time to stop");
  HOOKS_FIELD(bool, allocationSatisfied);
  HOOKS_FIELD(bool, allocatedInNursery);
  HOOKS_FIELD(HeapOccupancy, occupancy);
};

HOOKS_ENUM(CycleKind, "A scavenge collects the nursery, and a global cycle the whole heap.", Scavenge, Global);

HOOKS_PART(AllocationVolume, "What has been allocated since the cycle before.") {
  HOOKS_FIELD(uint64_t, inBuffers);
  HOOKS_FIELD(uint64_t, outsideBuffers);
  HOOKS_FIELD(uint64_t, discarded, "the unused ends of buffers");
  HOOKS_FIELD(uintptr_t, largestConsumer);
  HOOKS_FIELD(const char*, largestConsumerName);
  HOOKS_FIELD(uint64_t, largestConsumerBytes);
};

HOOKS_EVENT(CycleStarted, "A scavenge or a global collection begins.") {
  HOOKS_FIELD(CycleKind, kind);
  HOOKS_FIELD(HeapOccupancy, occupancy);
  HOOKS_FIELD(AllocationVolume, allocated);
};

HOOKS_EVENT(CycleEnded, "A cycle has ended, with all its phases.") {
  HOOKS_FIELD(CycleKind, kind);
  HOOKS_FIELD(HeapOccupancy, occupancy);
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(int64_t, userNanos, "this and the next are of the threads that collected");
  HOOKS_FIELD(int64_t, systemNanos);
  HOOKS_FIELD(int64_t, stallNanos, "that collector threads spent looking for work");
  HOOKS_FIELD(unsigned, activeThreads);
};

HOOKS_PART(ObjectVolume, "A number of objects, and their total size.") {
  HOOKS_FIELD(uint64_t, objects);
  HOOKS_FIELD(uint64_t, bytes);
};

HOOKS_PART(ClearedCount, "How many weak entries of one kind were examined, and how many of those were cleared.") {
  HOOKS_FIELD(uint64_t, candidates);
  HOOKS_FIELD(uint64_t, cleared);
};

HOOKS_PART(WeakCounts, "What a cycle did to references and to the weak tables.") {
  HOOKS_FIELD(ClearedCount, soft);
  HOOKS_FIELD(ClearedCount, weak);
  HOOKS_FIELD(ClearedCount, finalizable);
  HOOKS_FIELD(ClearedCount, phantom);
  HOOKS_FIELD(ClearedCount, strings);
  HOOKS_FIELD(ClearedCount, monitors);
  HOOKS_FIELD(int64_t, softAgeLimitSeconds, "soft references unused for longer were candidates");
  HOOKS_FIELD(int64_t, softAgeMaxSeconds, "the limit in an empty heap");
};

HOOKS_EVENT(ScavengeEnded, "What was live in the nursery has been copied.") {
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(unsigned, tenureAge);
  HOOKS_FIELD(unsigned, edenPercent, "of the nursery");
  HOOKS_FIELD(ObjectVolume, survived);
  HOOKS_FIELD(ObjectVolume, promoted);
  HOOKS_FIELD(ObjectVolume, survivorOverflow, "promoted early, because the survivor space was full");
  HOOKS_FIELD(ObjectVolume, tenureOverflow,
              "placed beyond the heap's limit: the scavenge failed, and a global cycle follows");
  HOOKS_FIELD(uint64_t, survivorDiscarded);
  HOOKS_FIELD(uint64_t, tenureDiscarded);
  HOOKS_FIELD(size_t, tenureGrowth);
  HOOKS_FIELD(uint64_t, dirtyCards);
  HOOKS_FIELD(WeakCounts, weak);
};

HOOKS_EVENT(MarkEnded, "A global cycle has found what is live.") {
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(ObjectVolume, live);
  HOOKS_FIELD(WeakCounts, weak);
};

HOOKS_EVENT(ClassUnloadingEnded, "The loaders that marking did not reach are gone.") {
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(uint32_t, loaderCandidates);
  HOOKS_FIELD(uint32_t, loaders);
  HOOKS_FIELD(uint32_t, classes);
};

HOOKS_EVENT(SweepEnded, "The free lists of tenure have been rebuilt.") { HOOKS_FIELD(int64_t, nanos); };

HOOKS_EVENT(NurseryEmptied, "A global cycle has moved what was live in the nursery to tenure.") {
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(ObjectVolume, promoted);
};

HOOKS_EVENT(CompactionEnded, "What is live in tenure has been slid together.") {
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(ObjectVolume, moved);
  HOOKS_FIELD(const char*, reason);
};

HOOKS_EVENT(HeapResized, "The nursery or tenure has grown or shrunk.") {
  HOOKS_FIELD(bool, isNursery);
  HOOKS_FIELD(size_t, oldBytes);
  HOOKS_FIELD(size_t, newBytes);
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(const char*, reason);
};

HOOKS_EVENT(ScavengeEscalated, "Between cycles: a scavenge would not do, or has not, so a global cycle follows.") {
  HOOKS_FIELD(const char*, reason);
};

HOOKS_EVENT(ConcurrentKickoff, "Between cycles: a concurrent collection begins.") {
  HOOKS_FIELD(const char*, reason);
  HOOKS_FIELD(HeapOccupancy, occupancy);
  HOOKS_FIELD(size_t, thresholdFreeBytes, "what tenure is predicted to need until the marking ends");
};

HOOKS_EVENT(
    MarkIncrementEnded,
    "Between cycles: a pause has marked from the roots, for as long as the pause goal allows. If that completed "
    "the marking, the global cycle that ends it follows.") {
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(uint64_t, markedInPauses, "this and the next two count from the kickoff");
  HOOKS_FIELD(uint64_t, markedConcurrently);
  HOOKS_FIELD(uint64_t, cardsRescanned);
  HOOKS_FIELD(bool, isComplete);
};

HOOKS_EVENT(ConcurrentHalted, "Between cycles: the marking cannot go on beside the program.") {
  HOOKS_FIELD(const char*, reason);
  HOOKS_FIELD(bool, isAborted, "its work is thrown away; otherwise this pause finishes it, however long that takes");
};

HOOKS_ENUM(ConcurrentPhase, "FindReferences looks for the slots that refer into the regions that are to be evacuated.",
           Mark, Sweep, FindReferences);

HOOKS_EVENT(ConcurrentPhaseStarted, "The collector's own thread starts to work beside the program. Not in a pause.") {
  HOOKS_FIELD(ConcurrentPhase, phase);
};

HOOKS_EVENT(ConcurrentPhaseEnded,
            "That work is over. It may fire in a pause or outside one, and other pauses may have come between.") {
  HOOKS_FIELD(ConcurrentPhase, phase);
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(int64_t, workNanos, "without the pauses and the waits");
  HOOKS_FIELD(uint64_t, bytes, "marked, swept or searched");
};

HOOKS_EVENT(RegionsEvacuated, "Between cycles: the objects of a few sparse regions of tenure have been moved out.") {
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(uint32_t, regions);
  HOOKS_FIELD(uint32_t, regionsLeft, "for later pauses");
  HOOKS_FIELD(ObjectVolume, moved);
};

HOOKS_EVENT(ConcurrentEnded, "A concurrent collection is over, or aborted. It may fire in a pause or outside one.") {
  HOOKS_FIELD(int64_t, nanos, "since the kickoff");
  HOOKS_FIELD(int64_t, pacedNanos, "that allocating threads have waited for it, in all");
  HOOKS_FIELD(HeapOccupancy, occupancy);
};

HOOKS_EVENT(MemoryReturned, "An idle process has given free pages of the heap back to the system.") {
  HOOKS_FIELD(size_t, bytes);
  HOOKS_FIELD(int64_t, nanos);
};

HOOKS_EVENT(ExplicitCollectionEnded,
            "System.gc() is about to return. It fires on the caller's thread, outside any pause, and may do so on "
            "several threads at once.") {
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(bool, wasConcurrent);
};

HOOKS_EVENT(PhaseEnded, "In a cycle: a phase that only one policy has is over.") {
  HOOKS_FIELD(const char*, name);
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(ObjectVolume, volume, "what the phase dealt with");
};

}  // namespace hooks
