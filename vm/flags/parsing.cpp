#include "vm/flags/parsing.h"

#include <fmt/core.h>

#include <algorithm>

#include "options/parsing.h"
#include "vm/flags/foreign_flags.h"

namespace vm::flags {
namespace {

// Writes a value as HotSpot's table would, so that 64k equals 65536, and 1.0 equals 1.
std::string normalized(std::string_view value) {
  if (value == "+" || value == "-") return value == "+" ? "true" : "false";
  if (const OrProblem<size_t> size = options::parseSize(value); !size.failed()) return std::to_string(*size);
  const OrProblem<double> fraction = options::parseFraction(value, {});
  return fraction.failed() ? std::string(value) : fmt::format("{}", *fraction);
}

Problem checkForeignFlag(std::string_view name, std::string_view value) {
  const std::vector<FixedFlag> fixed = fixedFlags();
  const auto flag = std::ranges::find(fixed, name, &FixedFlag::name);
  if (flag != fixed.end()) return value == flag->value ? "" : std::string(flag->whyRefused);
  if (isTuningFlag(name)) return {};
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
  if (Problem problem = checkForeignFlag(name, normalized(value))) return problem;
  values.edit<ForeignUses>().byName[std::string(name)] = {normalized(value), values.origin()};
  return {};
}

VM_OPTION options::Declaration kFlag{options::Topic::HotSpot, "-XX:<FLAG>", options::handler<applyFlag>,
                                     "HotSpot's flags: honoured, accepted if they only tune HotSpot, or else refused"};

}  // namespace

bool isForeignFlag(std::string_view argument) {
  const std::string_view prefix = kFlag.spelling.names;
  return argument.starts_with(prefix) &&
         options::findHotSpotFlag(split(argument.substr(prefix.size())).name) == nullptr;
}

}  // namespace vm::flags
