#include "gc/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

namespace gc {
namespace {

// A name that ends in '=' takes a number.
struct SubOption {
  std::string_view name;
  void (*apply)(Settings&, uint32_t);
  uint32_t least = 0;
  uint32_t most = UINT32_MAX;
};

constexpr std::array kGcOptions = {
    SubOption{"stress=", [](Settings& s, uint32_t n) { s.stressInterval = n; }, 1},
    SubOption{"scvTenureAge=", [](Settings& s, uint32_t n) { s.tenureAge = n; }, 1, 14},
    SubOption{"scvNoAdaptiveTenure", [](Settings& s, uint32_t) { s.adaptiveTenure = false; }},
    SubOption{"excessiveGCratio=", [](Settings& s, uint32_t n) { s.excessivePercent = n; }, 1, 100},
    SubOption{"printFreeLists", [](Settings& s, uint32_t) { s.printFreeLists = true; }},
    SubOption{"fvtest=forceScavengerBackout", [](Settings& s, uint32_t) { s.failScavenges = true; }},
    SubOption{"fvtest=forcePoisonEvacuate", [](Settings& s, uint32_t) { s.poisonEvacuated = true; }},
};

constexpr std::array kCheckOptions = {
    SubOption{"all", [](Settings&, uint32_t) {}},
    SubOption{"abort", [](Settings& s, uint32_t) { s.abortOnBadHeap = true; }},
    SubOption{"maxerrors=", [](Settings& s, uint32_t n) { s.maxErrors = n; }},
    SubOption{"interval=", [](Settings& s, uint32_t n) { s.verifyInterval = n; }, 1},
};

std::string applyOne(Settings& settings, std::string_view option, std::span<const SubOption> table,
                     std::string_view word) {
  std::string known;
  for (const SubOption& row : table) {
    const bool takesNumber = row.name.ends_with('=');
    known += fmt::format("{}{}{}", known.empty() ? "" : ", ", row.name, takesNumber ? "N" : "");
    if (takesNumber ? !word.starts_with(row.name) : word != row.name) continue;
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(word.begin() + row.name.size(), word.end(), number);
    if (takesNumber && (error != std::errc() || end != word.end() || number < row.least || number > row.most)) {
      return fmt::format("{} needs a whole number from {} to {}", row.name.substr(0, row.name.size() - 1), row.least,
                         row.most);
    }
    row.apply(settings, number);
    return {};
  }
  return fmt::format("{} has no sub-option '{}'; there are {}", option, word, known);
}

std::string applyAll(Settings& settings, std::string_view option, std::span<const SubOption> table,
                     std::string_view text) {
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(",:"));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (word.empty()) continue;
    if (std::string error = applyOne(settings, option, table, word); !error.empty()) return error;
  }
  return {};
}

}  // namespace

std::string applyGcOptions(Settings& settings, std::string_view text) {
  return applyAll(settings, "-Xgc", kGcOptions, text);
}

std::string applyCheckOptions(Settings& settings, std::string_view text) {
  settings.verify = true;
  return applyAll(settings, "-Xcheck:gc", kCheckOptions, text);
}

}  // namespace gc
