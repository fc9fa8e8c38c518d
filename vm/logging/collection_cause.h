// Why the collector paused and what it does between pauses, in HotSpot's words, which the readers of logs, beans and
// counters know.
#pragma once

#include <string_view>

#include "hooks/gc_events.h"

namespace vm::logging {

constexpr auto kConcurrentCause = "Concurrent GC";

[[nodiscard]] inline const char* causeOfRequest(std::string_view reason, const char* otherwise) {
  if (reason == "explicit") return "System.gc()";
  if (reason == "explicit not aggressive") return "Diagnostic Command";
  if (reason == "rasdump") return "Heap Dump Initiated GC";
  // HotSpot has no such collection. The VM asks for a scavenge only when its pool of threads has grown.
  if (reason == "scavenge requested") return "Thread Count Threshold";
  if (reason == "clean cards") return "Dirty Card Threshold";
  return reason == "native out of memory" ? "Metadata GC Threshold" : otherwise;
}

[[nodiscard]] inline const char* causeOf(const hooks::PauseStarted& pause) {
  if (pause.cause == hooks::PauseCause::Concurrent) return kConcurrentCause;
  return pause.cause == hooks::PauseCause::Requested ? causeOfRequest(pause.reason, "No GC") : "Allocation Failure";
}

[[nodiscard]] constexpr const char* nameOf(hooks::ConcurrentPhase phase) {
  switch (phase) {
    case hooks::ConcurrentPhase::Mark:
      return "Concurrent Mark";
    case hooks::ConcurrentPhase::Sweep:
      return "Concurrent Sweep";
    case hooks::ConcurrentPhase::FindReferences:
      return "Concurrent Find References";
  }
  return "";
}

}  // namespace vm::logging
