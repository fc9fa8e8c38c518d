// The listeners that turn events into log lines. None is subscribed until an output wants its lines.
#pragma once

#include <span>
#include <string_view>

#include "vm/logging/logging.h"

namespace vm::logging {

struct Source {
  std::string_view tags;
  Level level;
  const char* help;
  // Subscribes for good, and may be called again. False if the events are disabled. Null if the lines come from
  // elsewhere.
  bool (*start)() = nullptr;
};

std::span<const Source> collectionSources();
std::span<const Source> runtimeSources();

}  // namespace vm::logging
