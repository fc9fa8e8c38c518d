#include "port/file_name.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "port/system.h"
#include "port/time.h"

namespace port {

std::string expandFileName(std::string_view pattern, std::string_view sequence) {
  const LocalTime now = localTime(wallClockNanos());
  const auto twoDigits = [](int number) { return fmt::format("{:02}", number); };
  const std::array<std::pair<std::string_view, std::string>, 13> tokens = {{
      {"%pid", std::to_string(processId())},
      {"%p", std::to_string(processId())},
      {"%Y", std::to_string(now.year)},
      {"%y", twoDigits(now.year % 100)},
      {"%m", twoDigits(now.month)},
      {"%d", twoDigits(now.day)},
      {"%H", twoDigits(now.hour)},
      {"%M", twoDigits(now.minute)},
      {"%S", twoDigits(now.second)},
      {"%t",
       fmt::format("{}-{:02}-{:02}_{:02}-{:02}-{:02}", now.year, now.month, now.day, now.hour, now.minute, now.second)},
      {"%hn", hostName()},
      {"%seq", std::string(sequence)},
      {"%%", "%"},
  }};
  std::string name;
  while (!pattern.empty()) {
    const auto* token =
        std::find_if(tokens.begin(), tokens.end(), [&](auto& each) { return pattern.starts_with(each.first); });
    name += token != tokens.end() ? std::string_view(token->second) : pattern.substr(0, 1);
    pattern.remove_prefix(token != tokens.end() ? token->first.size() : 1);
  }
  return name;
}

}  // namespace port
