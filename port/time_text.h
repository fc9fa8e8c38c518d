// Dates as text.
#pragma once

#include <fmt/core.h>

#include <string>

#include "port/time.h"

namespace port {

// In the form of ISO 8601, with no zone: "2026-01-05T10:00:01.250".
[[nodiscard]] inline std::string isoText(const LocalTime& time) {
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}", time.year, time.month, time.day, time.hour,
                     time.minute, time.second, time.millisecond);
}

}  // namespace port
