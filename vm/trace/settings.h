// The settings of one trace, as an -Xtrace option or an agent gives them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "port/problem.h"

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

// The traces that the command line asks for, as options::Values holds them.
struct Requests {
  std::vector<Settings> traces;
};

// Takes the text after "-Xtrace:".
OrProblem<Settings> parseSettings(std::string_view list);

}  // namespace vm::trace
