#include "jit/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "jit/passes/passes.h"
#include "vm/support/text.h"

namespace jit {
namespace {

struct Switch {
  std::string_view name;
  bool Options::*field;
};
constexpr Switch kSwitches[] = {
    {"sync", &Options::sync},           {"verbose", &Options::verbose},    {"stats", &Options::statistics},
    {"verify", &Options::verify},       {"trace-osr", &Options::traceOsr}, {"stress-deopt", &Options::stressDeopt},
    {"positions", &Options::positions}, {"perf-map", &Options::perfMap},   {"graphviz", &Options::graphviz},
};

struct Number {
  std::string_view name;
  int32_t Options::*field;
  int32_t least;
  int32_t most;
};
constexpr Number kNumbers[] = {
    {"count", &Options::count, 0, 1'000'000},         {"tier", &Options::tier, 1, 2},
    {"limit", &Options::limit, 0, INT32_MAX},         {"code-cache", &Options::codeCacheKilobytes, 16, 256 << 10},
    {"strip", &Options::stripIterations, 1, 1 << 24}, {"seed", &Options::stressSeed, 0, INT32_MAX},
};

struct Names {
  std::string_view name;
  std::vector<std::string> Options::*field;
};
constexpr Names kNames[] = {{"dump", &Options::dump}, {"exclude", &Options::exclude}, {"disable", &Options::disable}};

std::string checkPassName(std::string_view name) {
  vm::Words known;
  for (const Pass& pass : allPasses()) {
    if (pass.name == name) return "";
    if (std::ranges::count(known, pass.name) == 0) known.emplace_back(pass.name);
  }
  return fmt::format("there is no pass '{}'; the passes are {}", name, vm::joinWith(',', known));
}

// Returns what is wrong, or nothing.
std::string apply(Options& options, std::string_view item) {
  const size_t equals = item.find('=');
  const std::string_view name = item.substr(0, equals);
  const std::string_view value = equals == std::string_view::npos ? "" : item.substr(equals + 1);
  std::string known;
  for (const Switch& each : kSwitches) {
    known += fmt::format("{}, ", each.name);
    if (each.name != name) continue;
    options.*each.field = true;
    return equals == std::string_view::npos ? "" : fmt::format("{} takes no value", name);
  }
  for (const Number& each : kNumbers) {
    known += fmt::format("{}=N, ", each.name);
    if (each.name != name) continue;
    int32_t& number = options.*each.field;
    const auto [end, failure] = std::from_chars(value.begin(), value.end(), number);
    if (failure == std::errc() && end == value.end() && number >= each.least && number <= each.most) return "";
    return fmt::format("{} needs a whole number from {} to {}, not '{}'", name, each.least, each.most, value);
  }
  for (const Names& each : kNames) {
    known += fmt::format("{}=NAME, ", each.name);
    if (each.name != name) continue;
    if (value.empty()) return fmt::format("{} needs a name after '='", name);
    (options.*each.field).emplace_back(value);
    return each.field == &Options::disable ? checkPassName(value) : "";
  }
  known.resize(known.size() - 2);
  return fmt::format("unknown option '{}'; the options are {}", item, known);
}

// Not vm::matchesPattern, to which the `[` of a descriptor is special.
bool matches(std::string_view pattern, std::string_view name) {
  while (!pattern.empty()) {
    const std::string_view part = vm::takeUntil(pattern, '*');
    const size_t found = name.find(part);
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + part.size());
  }
  return true;
}

}  // namespace

std::optional<Options> parseOptions(std::string_view text, std::string& error) {
  Options options;
  while (!text.empty()) {
    const std::string_view item = vm::takeUntil(text, ',');
    if (item.empty()) continue;
    error = apply(options, item);
    if (!error.empty()) return std::nullopt;
  }
  return options;
}

bool matchesAny(const std::vector<std::string>& patterns, std::string_view name) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [=](const std::string& pattern) { return matches(pattern, name); });
}

}  // namespace jit
