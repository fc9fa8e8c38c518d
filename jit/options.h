// The sub-options of -Xjit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jit {

struct Options {
  int32_t count = 150;  // calls before quick compilation; the other thresholds are multiples of it
  int32_t tier = 2;
  int32_t limit = INT32_MAX;
  int32_t codeCacheKilobytes = 256 << 10;
  int32_t stripIterations = 1 << 15;
  int32_t stressSeed = 0;
  bool sync = false;
  bool verbose = false;
  bool statistics = false;
  bool verify = false;
  bool traceOsr = false;
  bool stressDeopt = false;
  bool positions = false;
  bool perfMap = false;
  bool graphviz = false;
  std::vector<std::string> dump;
  std::vector<std::string> exclude;
  std::vector<std::string> disable;
};

// On failure, `error` names the sub-option at fault.
std::optional<Options> parseOptions(std::string_view text, std::string& error);
// A pattern matches any part of the name, and `*` in it any text.
bool matchesAny(const std::vector<std::string>& patterns, std::string_view name);

}  // namespace jit
