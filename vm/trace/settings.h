// What one -Xtrace option asks for.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vm/support/problem.h"

namespace hooks {
struct EventType;
}

namespace vm::trace {

struct Settings {
  std::vector<const hooks::EventType*> events;
  std::vector<std::string> methodPatterns;  // empty for all methods
  std::optional<std::string> printPath;     // empty for standard error
  size_t ringBytes = 0;
  std::string chromePath;

  [[nodiscard]] bool hasOutput() const { return printPath || ringBytes != 0 || !chromePath.empty(); }
};

Problem parseSettings(std::string_view text, Settings& settings);

}  // namespace vm::trace
