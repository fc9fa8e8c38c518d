#include "vm/trace/settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "hooks/event_types.h"
#include "port/file_name.h"
#include "vm/classfile/symbol.h"
#include "vm/support/text.h"

namespace vm::trace {
namespace {

constexpr std::string_view kDefaultEvents = "process+gc+jit+ThreadStarted+ThreadEnding";
constexpr size_t kDefaultRingBytes = size_t{64} << 10;
constexpr size_t kSmallestRingBytes = size_t{1} << 10;
constexpr size_t kLargestRingBytes = size_t{256} << 20;

Problem unknownEvent(const std::string& pattern) {
  std::vector<std::string_view> names;
  for (const hooks::EventType& type : hooks::eventTypes()) names.insert(names.end(), {type.name, type.topic});
  return fmt::format("'{}' is no event or topic that can be traced; the nearest is '{}'", pattern,
                     nearestWord(pattern, names));
}

Problem addEvents(Settings& settings, std::string_view patterns) {
  for (const std::string& pattern : splitAt('+', patterns)) {
    bool isKnown = false;
    for (const hooks::EventType& type : hooks::eventTypes()) {
      if (type.name == std::string_view("TraceRecorded")) continue;
      if (pattern != type.topic && !matchesPattern(pattern, type.name)) continue;
      isKnown = true;
      if (std::count(settings.events.begin(), settings.events.end(), &type) == 0) settings.events.push_back(&type);
    }
    if (!isKnown) return unknownEvent(pattern);
  }
  return {};
}

Problem applyItem(Settings& settings, std::string_view item) {
  std::string_view name = takeUntil(item, '=');
  std::string_view value = item;
  if (value.empty() && (name == "events" || name == "methods" || name == "chrome"))
    return fmt::format("{} needs a value, after =", name);
  if (name == "events") return addEvents(settings, value);
  if (name == "methods") {
    for (const std::string& pattern : splitAt('+', value)) settings.methodPatterns.push_back(dotted(pattern));
    return addEvents(settings, "MethodEntered+MethodExited");
  }
  if (name == "print") {
    settings.printPath = port::expandFileName(value, "1");
  } else if (name == "chrome") {
    settings.chromePath = port::expandFileName(value, "1");
  } else if (name == "ring") {
    settings.ringBytes = value.empty() ? kDefaultRingBytes : parseSize(value).value_or(0);
    if (settings.ringBytes < kSmallestRingBytes || settings.ringBytes > kLargestRingBytes)
      return "ring takes a size from 1k to 256m";
  } else {
    return fmt::format("'{}' is unknown: it takes events=, methods=, print, ring and chrome=", name);
  }
  return {};
}

}  // namespace

Problem parseSettings(std::string_view text, Settings& settings) {
  while (!text.empty()) {
    std::string_view item = takeUntil(text, ',');
    if (Problem problem = item.empty() ? Problem() : applyItem(settings, item)) return problem;
  }
  return settings.events.empty() ? addEvents(settings, kDefaultEvents) : Problem();
}

}  // namespace vm::trace
