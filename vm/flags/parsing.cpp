#include "vm/flags/parsing.h"

#include <fmt/core.h>

#include <algorithm>

#include "options/parsing.h"
#include "vm/flags/fixed_flags.h"
#include "vm/flags/tuning_flags.h"

namespace vm::flags {
namespace {

// Writes a value as HotSpot's table would, so that 64k equals 65536, and 1.0 equals 1.
std::string normalized(std::string_view value) {
  if (value == "+" || value == "-") return value == "+" ? "true" : "false";
  if (const OrProblem<size_t> size = options::parseSize(value); !size.failed()) return std::to_string(*size);
  const OrProblem<double> fraction = options::parseFraction(value, {});
  return fraction.failed() ? std::string(value) : fmt::format("{}", *fraction);
}

Problem checkForeignName(std::string_view name) {
  const std::vector<FixedFlag> fixed = fixedFlags();
  if (std::ranges::count(fixed, name, &FixedFlag::name) != 0 || isTuningFlag(name)) return {};
  std::vector<std::string_view> known = options::hotSpotFlagNames();
  std::ranges::copy(tuningFlagNames(), std::back_inserter(known));
  std::ranges::transform(fixed, std::back_inserter(known), &FixedFlag::name);
  return fmt::format("there is no such flag; the nearest is {}", options::nearestWord(name, known));
}

struct GivenFlag {
  std::string_view name;
  std::string_view value;  // for a switch, its sign
};

// Takes the text after "-XX:".
GivenFlag split(std::string_view text) {
  if (text.starts_with('+') || text.starts_with('-')) return {text.substr(1), text.substr(0, 1)};
  const size_t nameEnd = std::min(text.find_first_of("=:"), text.size());
  return {text.substr(0, nameEnd), text.substr(std::min(nameEnd + 1, text.size()))};
}

Problem applyFlag(options::Values& values, std::string_view text) {
  const auto [name, value] = split(text);
  if (const options::Declaration* option = options::findHotSpotFlag(name))
    return options::setAsHotSpotFlag(*option, values, value);
  if (Problem problem = checkForeignName(name)) return problem;
  values.edit<ForeignUses>().byName[std::string(name)] = {normalized(value), values.origin(), std::string(text)};
  return {};
}

VM_OPTION options::Declaration kFlag{options::Topic::HotSpot, "-XX:<FLAG>", options::handler<applyFlag>,
                                     "HotSpot's flags: honoured, accepted if they only tune HotSpot, or else refused"};

}  // namespace

std::optional<Refusal> firstRefusal(const options::Values& values) {
  const auto given = values.get<ForeignUses>().byName;
  if (given.empty()) return std::nullopt;
  for (const FixedFlag& flag : fixedFlags()) {
    const auto use = given.find(flag.name);
    if (use != given.end() && use->second.value != flag.value && !flag.whyRefused.empty())
      return Refusal{use->second, flag.whyRefused};
  }
  return std::nullopt;
}

bool isForeignFlag(std::string_view argument) {
  const std::string_view prefix = kFlag.spelling.names;
  return argument.starts_with(prefix) &&
         options::findHotSpotFlag(split(argument.substr(prefix.size())).name) == nullptr;
}

}  // namespace vm::flags
