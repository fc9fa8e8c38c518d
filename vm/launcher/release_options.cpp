#include "vm/launcher/release_options.h"

#include <fmt/core.h>

#include "vm/known/tables/releases.h"

namespace vm::launcher {
namespace {

struct LimitedOption {
  std::string_view name;  // without a value or the = before it
  Releases releases;
};

constexpr LimitedOption kLimitedOptions[] = {
    {"--finalization", kSince21},
    {"--illegal-native-access", kSince25},
    {"--sun-misc-unsafe-memory-access", kSince25},
    {"-XX:InitialRAMFraction", kUntil21},
    {"-XX:MaxRAMFraction", kUntil21},
    {"-XX:MinRAMFraction", kUntil21},
    {"-Xfuture", kUntil21},
    {"-Xnoagent", kUntil21},
    {"-checksource", kUntil21},
    {"-cs", kUntil21},
    {"-noasyncgc", kUntil21},
};

}  // namespace

Problem checkOptionSuitsRelease(std::string_view argument) {
  const std::string_view name = argument.substr(0, argument.find('='));
  for (const LimitedOption& option : kLimitedOptions) {
    if (name != option.name || option.releases.hasRunning()) continue;
    const int suitable = option.releases.last == Releases::kOpenEnd ? option.releases.first : option.releases.last;
    return fmt::format("Java {} has no option {}\n  help: remove it, or set JAVA_HOME to an OpenJDK {}",
                       runningRelease.number, name, suitable);
  }
  return {};
}

}  // namespace vm::launcher
