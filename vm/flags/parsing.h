// Parses -XX:+Name, -XX:-Name and -XX:Name=value, which scripts written for HotSpot pass. Each flag is in one of three
// classes. It is honoured if an option in the registry has its name; tuning_flags.h says which of the others are
// accepted, and fixed_flags.h which are refused.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "options/values.h"

namespace vm::flags {

// What the command line has said of the flags that are not honoured. A set of options::Values holds one of these.
struct ForeignUses {
  struct Use {
    std::string value;  // as HotSpot shows it
    std::string origin;
    std::string text;  // as it was written, after -XX:
  };

  std::map<std::string, Use, std::less<>> byName;
};

// Whether the argument is a -XX: flag that is not honoured. -XX:+IgnoreUnrecognizedVMOptions covers only its errors.
bool isForeignFlag(std::string_view argument);

// A later use of a flag overrides an earlier one, so refusals wait until every option has been read.
struct Refusal {
  ForeignUses::Use use;
  std::string_view reason;
};
std::optional<Refusal> firstRefusal(const options::Values& values);

}  // namespace vm::flags
