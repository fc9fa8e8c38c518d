// Every search walks the whole registry. That is quicker than building an index would be, since a command line has few
// options.
#include "options/parsing.h"

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "options/help.h"
#include "port/text.h"

namespace options {
namespace {

template <typename Visit>
void forEachName(std::string_view names, Visit visit) {
  while (!names.empty()) visit(port::takeUntil(names, '|'));
}

// `rest` is what follows the name in the argument.
std::optional<Match> matchRest(const Declaration& option, std::string_view name, std::string_view rest) {
  const Form form = option.spelling.form;
  if (rest.empty() && form == Form::Separate) return Match{&option, std::nullopt};
  if (rest.empty() || form == Form::Joined) return Match{&option, rest};
  const bool hasValue = (form == Form::Optional && rest[0] == option.spelling.separator) ||
                        (form == Form::Separate && name.starts_with("--") && rest[0] == '=');
  return hasValue ? std::optional(Match{&option, rest.substr(1)}) : std::nullopt;
}

Problem applySubOption(Values& values, std::string_view parent, std::string_view item) {
  for (const Declaration& option : registry()) {
    if (option.place.parent != parent) continue;
    const std::string_view name = option.bareName();
    if (!item.starts_with(name) || (item.size() > name.size() && item[name.size()] != '=')) continue;
    const std::string_view value = item.substr(std::min(name.size() + 1, item.size()));
    if (option.spelling.form == Form::Flag && item != name) return fmt::format("{} takes no value", name);
    // The parser of a number says more exactly what it needs.
    const bool needsText =
        option.spelling.form == Form::Joined && option.binding.type != Type::Number && !option.details.mayBeEmpty;
    if (needsText && value.empty()) return fmt::format("{} needs a value, after =", name);
    return option.set(values, value);
  }
  std::string known;
  for (const Declaration* option : subOptionsOf(parent))
    known += fmt::format("{}{}", known.empty() ? "" : ", ", usageOf(option->spelling));
  return fmt::format("{} has no sub-option '{}'; it takes {}", parent, item, known);
}

bool isSign(std::string_view text) { return text == "+" || text == "-"; }

std::string_view withoutSign(std::string_view name) { return name.substr(isSign(name.substr(0, 1)) ? 1 : 0); }

// The Levenshtein distance, computed a row at a time.
size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char c : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (c == to[i - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

Match findOption(std::string_view argument) {
  Match best;
  size_t longest = 0;
  for (const Declaration& option : registry()) {
    if (option.isSubOption()) continue;
    const auto consider = [&](std::string_view name) {
      if (name.size() <= longest || !argument.starts_with(name)) return;
      if (const std::optional<Match> match = matchRest(option, name, argument.substr(name.size()))) {
        best = *match;
        longest = name.size();
      }
    };
    forEachName(option.spelling.names, consider);
    forEachName(option.details.aliases, consider);
  }
  return best;
}

Problem applyOption(Values& values, std::string_view argument) {
  const Match match = findOption(argument);
  if (match.option == nullptr) return fmt::format("unknown option {}", argument);
  if (!match.value) return fmt::format("{} needs {} after it", argument, match.option->spelling.valueName);
  return match.option->set(values, *match.value);
}

std::string nearestOption(std::string_view argument) {
  // Each candidate gets the argument's value too, so that only the misspelling of the name counts as distance.
  const size_t colon = argument.find(':');
  const size_t valueStart = std::min(argument.find_first_of("=0123456789"), argument.size());
  std::vector<std::string> candidates;
  for (const Declaration* option :
       optionsOf({Topic::Standard, Topic::Memory, Topic::Execution, Topic::Diagnosis, Topic::HotSpot})) {
    const Form form = option->spelling.form;
    forEachName(option->spelling.names, [&](std::string_view name) {
      if (name.starts_with("-X") != argument.starts_with("-X")) return;
      const bool takesValue = form == Form::Joined && !name.ends_with('=');
      const size_t start = name.ends_with(':') && colon != argument.npos ? colon + 1 : valueStart;
      candidates.push_back(std::string(name).append(takesValue ? argument.substr(start) : ""));
      if (form == Form::Optional && colon != argument.npos)
        candidates.push_back(std::string(name).append(argument.substr(argument.rfind(':'))));
    });
  }
  return std::string(nearestWord(argument, {candidates.begin(), candidates.end()}));
}

Problem applySubOptions(Values& values, std::string_view parent, std::string_view list, std::string_view separators) {
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find_first_of(separators));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    if (item.empty()) continue;
    if (Problem problem = applySubOption(values, parent, item)) return problem;
  }
  return {};
}

std::string_view hotSpotNamesOf(const Declaration& option) {
  if (option.place.parent != kHotSpotParent) return option.details.hotspotName;
  const std::string_view names = option.spelling.names;
  return names.substr(0, names.find('='));
}

const Declaration* findHotSpotFlag(std::string_view name) {
  for (const Declaration& option : registry()) {
    bool isNamed = false;
    forEachName(hotSpotNamesOf(option), [&](std::string_view own) { isNamed |= withoutSign(own) == name; });
    if (isNamed) return &option;
  }
  return nullptr;
}

Problem setAsHotSpotFlag(const Declaration& option, Values& values, std::string_view text) {
  if (isHotSpotSwitch(option)) {
    if (!isSign(text)) return "it needs + or - before its name";
    if (option.binding.type != Type::Switch) return option.set(values, text);
    return option.set(values, hotSpotNamesOf(option).starts_with(text) ? "" : kSwitchedBack);
  }
  if (isSign(text)) return "it takes a value after =, and no sign before its name";
  // HotSpot reads any whole number as it does a size: in hexadecimal too, and with a unit.
  const OrProblem<size_t> number = parseSize(text);
  return option.binding.type == Type::Number && !number.failed() ? option.set(values, std::to_string(*number))
                                                                 : option.set(values, text);
}

bool isHotSpotSwitch(const Declaration& option) { return isSign(hotSpotNamesOf(option).substr(0, 1)); }

std::string hotSpotValueOf(const Declaration& option, const Values& values) {
  const std::string text = option.valueText(values);
  if (option.binding.type == Type::Size) return std::to_string(*parseSize(text));
  if (!isHotSpotSwitch(option)) return text;
  // A switch is declared with the sign that changes its default. A custom one keeps the sign that it was last given.
  const std::string_view sign = hotSpotNamesOf(option).substr(0, 1);
  const bool isChanged = option.binding.show != nullptr ? text != option.valueText(Values::defaults()) : text == sign;
  return isChanged == (sign == "+") ? "true" : "false";
}

std::vector<std::string_view> hotSpotFlagNames() {
  std::vector<std::string_view> names;
  for (const Declaration& option : registry())
    forEachName(hotSpotNamesOf(option), [&](std::string_view name) { names.push_back(withoutSign(name)); });
  return names;
}

std::string_view nearestWord(std::string_view word, const std::vector<std::string_view>& candidates) {
  constexpr size_t kLongestCompared = 64;  // bounds the time that a huge argument takes
  if (candidates.empty()) return {};
  return std::ranges::min(candidates, {}, [&](std::string_view candidate) {
    return editDistance(word.substr(0, kLongestCompared), candidate);
  });
}

}  // namespace options
