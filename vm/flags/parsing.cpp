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

Problem applyFlag(options::Values& values, std::string_view text) {
  const bool isSwitch = text.starts_with('+') || text.starts_with('-');
  const size_t nameEnd = std::min(text.find_first_of("=:"), text.size());
  const std::string_view name = isSwitch ? text.substr(1) : text.substr(0, nameEnd);
  const std::string_view value = isSwitch ? text.substr(0, 1) : text.substr(std::min(nameEnd + 1, text.size()));
  if (const options::Declaration* option = options::findHotSpotFlag(name))
    return options::setAsHotSpotFlag(*option, values, value);

  auto& uses = values.edit<ForeignUses>();
  const Problem problem = checkForeignFlag(name, normalized(value));
  uses.isLastErrorIgnorable = static_cast<bool>(problem);
  if (!problem) uses.byName[std::string(name)] = {normalized(value), values.origin()};
  return problem;
}

VM_OPTION options::Declaration kFlag{options::Topic::HotSpot, "-XX:<FLAG>", options::handler<applyFlag>,
                                     "HotSpot's flags: honoured, accepted if they only tune HotSpot, or else refused"};

}  // namespace
}  // namespace vm::flags
