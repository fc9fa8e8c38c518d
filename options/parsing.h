// Finding the declaration that an argument names, and applying it. Where the arguments come from (the command line,
// variables and files) is the launcher's business.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "options/option.h"

namespace options {

struct Match {
  const Declaration* option = nullptr;    // null if the argument is no option
  std::optional<std::string_view> value;  // nullopt if the value is the next argument
};

// The longest name wins, so that -Xmns is not taken for -Xmn.
Match findOption(std::string_view argument);
// Finds and sets an option that is one argument, such as "-Xgc:stress=7".
Problem applyOption(Values& values, std::string_view argument);
// The listed option that a mistyped argument most resembles, with the argument's value after it.
std::string nearestOption(std::string_view argument);

// Applies a list of the parent's sub-options, such as "count=1,sync". It is split at any of the separators.
Problem applySubOptions(Values& values, std::string_view parent, std::string_view list,
                        std::string_view separators = ",");

// Finds the option that stands for a -XX: flag, whose name is given without a sign. Null if there is none.
const Declaration* findHotSpotFlag(std::string_view name);
// The text is the sign of a switch, or else what follows the =.
Problem setAsHotSpotFlag(const Declaration& option, Values& values, std::string_view text);
bool isHotSpotSwitch(const Declaration& option);
// The value as HotSpot shows it: a size in bytes, and a switch as true or false.
std::string hotSpotValueOf(const Declaration& option, const Values& values);
// The option's names as a -XX: flag, with their signs and joined by |. Empty if it has none.
std::string_view hotSpotNamesOf(const Declaration& option);
// The -XX: flag names of all options, without signs.
std::vector<std::string_view> hotSpotFlagNames();

// The candidate that takes the fewest edits to reach. Empty if there is no candidate.
std::string_view nearestWord(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace options
