// Why the collector paused, in HotSpot's words, which the readers of logs, beans and counters know.
#pragma once

#include <string_view>

#include "hooks/gc_events.h"

namespace vm::logging {

[[nodiscard]] inline const char* causeOf(const hooks::PauseStarted& pause) {
  if (pause.cause != hooks::PauseCause::Requested) return "Allocation Failure";
  const std::string_view reason = pause.reason;
  if (reason == "explicit") return "System.gc()";
  if (reason == "explicit not aggressive") return "Diagnostic Command";
  if (reason == "rasdump") return "Heap Dump Initiated GC";
  return reason == "native out of memory" ? "Metadata GC Threshold" : "No GC";
}

}  // namespace vm::logging
