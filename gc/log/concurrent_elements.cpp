#include "gc/log/concurrent_elements.h"

#include "gc/log/xml_words.h"
#include "gc/object_model.h"

namespace gc::xml {
namespace {

const char* typeOf(hooks::ConcurrentPhase phase) {
  switch (phase) {
    case hooks::ConcurrentPhase::Mark:
      return "mark";
    case hooks::ConcurrentPhase::Sweep:
      return "sweep";
    case hooks::ConcurrentPhase::FindReferences:
      return "find references";
  }
  return "unknown";
}

}  // namespace

void ConcurrentElements::add(const hooks::ConcurrentKickoff& event) {
  const hooks::HeapOccupancy& heap = event.occupancy;
  collection_ = {.id = text_.nextId(), .targetBytes = heap.tenureUsed, .thresholdFreeBytes = event.thresholdFreeBytes};
  text_.line(R"(<concurrent-kickoff id="{}" timestamp="{}">)", collection_.id, timestamp());
  text_.line(
      R"(  <kickoff reason="{0}" targetBytes="{1}" thresholdFreeBytes="{2}" remainingFree="{3}" tenureFreeBytes="{3}")"
      R"( nurseryFreeBytes="{4}" />)",
      event.reason, heap.tenureUsed, event.thresholdFreeBytes, subtractOrZero(heap.tenureTotal, heap.tenureUsed),
      heap.nurseryFree);
  text_.line("</concurrent-kickoff>");
}

// OpenJ9's "helpers" are the threads that mark beside the program. Its mutators mark too; ours do so only in pauses.
void ConcurrentElements::add(const hooks::MarkIncrementEnded& event) {
  text_.operation("tracing", event.nanos, collection_.id, ">");
  text_.line(R"(  <trace bytesTraced="{}" workStackOverflowCount="0" />)",
             subtractOrZero(event.markedInPauses, collection_.marking.markedInPauses));
  text_.line("</gc-op>");
  collection_.marking = event;
  if (!event.isComplete) return;
  text_.line(R"(<concurrent-global-final id="{}" contextid="{}" timestamp="{}" intervalms="{}">)", text_.nextId(),
             collection_.id, timestamp(), finals_.next());
  text_.line(
      R"(  <concurrent-trace-info reason="tracing {}" tracedByMutators="{}" tracedByHelpers="{}" cardsCleaned="{}")"
      R"( workStackOverflowCount="0" />)",
      collection_.outcome, event.markedInPauses, event.markedConcurrently, event.cardsRescanned);
  text_.line("</concurrent-global-final>");
}

void ConcurrentElements::add(const hooks::ConcurrentHalted& event) {
  collection_.outcome = event.isAborted ? "aborted" : "halted";
  text_.line(R"(<concurrent-{} id="{}" timestamp="{}">)", collection_.outcome, text_.nextId(), timestamp());
  if (event.isAborted) {
    text_.line(R"(  <reason value="{}" />)", event.reason);
  } else {
    const hooks::MarkIncrementEnded& marking = collection_.marking;
    const uint64_t marked = marking.markedInPauses + marking.markedConcurrently;
    text_.line(R"(  <halted state="trace only" status="{}" />)", event.reason);
    text_.line(R"(  <traced bytesTarget="{}" bytesTotal="{}" bytesByMutator="{}" bytesByHelper="{}" percent="{}" />)",
               collection_.targetBytes, marked, marking.markedInPauses, marking.markedConcurrently,
               collection_.targetBytes == 0 ? 0 : marked * 100 / collection_.targetBytes);
    text_.line(R"(  <cards cleaned="{}" thresholdBytes="{}" />)", marking.cardsRescanned,
               collection_.thresholdFreeBytes);
  }
  text_.line("</concurrent-{}>", collection_.outcome);
}

void ConcurrentElements::add(const hooks::ConcurrentPhaseStarted& event) {
  text_.line(R"(<concurrent-start id="{}" type="{}" contextid="{}" timestamp="{}">)", text_.nextId(),
             typeOf(event.phase), collection_.id, timestamp());
  text_.line(R"(  <concurrent-mark-start scanTarget="{}" />)", collection_.targetBytes);
  text_.line("</concurrent-start>");
}

void ConcurrentElements::add(const hooks::ConcurrentPhaseEnded& event) {
  end(typeOf(event.phase), event.nanos, event.bytes, 0);
}

void ConcurrentElements::add(const hooks::ConcurrentEnded& event) {
  const hooks::MarkIncrementEnded& marking = collection_.marking;
  end("collection", event.nanos, marking.markedInPauses + marking.markedConcurrently, event.pacedNanos);
}

void ConcurrentElements::add(const hooks::MemoryReturned& event) {
  text_.line(R"(<heap-resize id="{}" type="{}" space="tenure" amount="{}" count="1" timems="{}")"
             R"( reason="idle" timestamp="{}" />)",
             text_.nextId(), kReleaseFreePages, event.bytes, millis(event.nanos), timestamp());
}

void ConcurrentElements::end(const char* type, int64_t nanos, uint64_t bytes, int64_t pacedNanos) {
  text_.line(R"(<concurrent-end id="{}" type="{}" contextid="{}" timestamp="{}">)", text_.nextId(), type,
             collection_.id, timestamp());
  text_.line(R"(  <concurrent-mark-end bytesScanned="{}" reasonForTermination="{}" />)", bytes, collection_.outcome);
  if (pacedNanos != 0) text_.line(R"(  <warning details="{}{} ms" />)", kThreadsWaited, millis(pacedNanos));
  text_.operation(type, nanos, collection_.id, " />", "  ");
  text_.line("</concurrent-end>");
}

}  // namespace gc::xml
