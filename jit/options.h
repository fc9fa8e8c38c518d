// The sub-options of -Xjit.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "jit/commands.h"
#include "options/values.h"

namespace jit {

struct Options {
  static constexpr int32_t kMostCodeCacheKilobytes = 256 << 10;

  int32_t count = 150;       // calls before quick compilation; the other thresholds are multiples of it
  int32_t hotWork = 60'000;  // in thousands of nodes
  int32_t tier = 2;
  int32_t threads = 0;  // optionsFrom replaces 0 by a number that suits the machine
  int32_t limit = INT32_MAX;
  int32_t codeCacheKilobytes = kMostCodeCacheKilobytes;
  int32_t stressSeed = 0;
  bool sync = false;
  bool statistics = false;
  bool verify = false;
  bool traceOsr = false;
  bool stressDeopt = false;
  bool positions = false;
  bool graphviz = false;
  std::vector<std::string> dump;
  std::vector<std::string> exclude;
  Commands commands;
  // Holds the sub-options that a pass or a listener declares in its own file.
  const options::Values* values = &options::Values::defaults();
};

// The values must outlive the result.
Options optionsFrom(const options::Values& values);
// A pattern matches any part of the name, and `*` in it any text.
bool matchesAny(const std::vector<std::string>& patterns, std::string_view name);

}  // namespace jit
