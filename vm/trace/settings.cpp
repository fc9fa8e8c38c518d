// -Xtrace and its sub-options. Each use of the option makes a trace of its own.
#include "vm/trace/settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "hooks/event_types.h"
#include "options/parsing.h"
#include "port/file_name.h"
#include "vm/classfile/symbol.h"
#include "vm/support/text.h"

namespace vm::trace {
namespace {

constexpr const char* kDefaultEvents = "process+gc+jit+ThreadStarted+ThreadEnding";
constexpr const char* kDefaultRing = "64k";
constexpr options::Range kRingBytes{size_t{1} << 10, size_t{256} << 20};

Problem unknownEvent(const std::string& pattern) {
  std::vector<std::string_view> names;
  for (const hooks::EventType& type : hooks::eventTypes()) names.insert(names.end(), {type.name, type.topic});
  return fmt::format("'{}' is no event or topic that can be traced; the nearest is '{}'", pattern,
                     options::nearestWord(pattern, names));
}

Problem addEvents(Settings& settings, std::string_view patterns) {
  for (const std::string& pattern : splitAt('+', patterns)) {
    bool isKnown = false;
    for (const hooks::EventType& type : hooks::eventTypes()) {
      // Every record fires TraceRecorded, so tracing that event would recurse for ever.
      if (type.name == std::string_view("TraceRecorded")) continue;
      if (pattern != type.topic && !matchesPattern(pattern, type.name)) continue;
      isKnown = true;
      if (std::count(settings.events.begin(), settings.events.end(), &type) == 0) settings.events.push_back(&type);
    }
    if (!isKnown) return unknownEvent(pattern);
  }
  return {};
}

Problem addMethods(Settings& settings, std::string_view patterns) {
  for (const std::string& pattern : splitAt('+', patterns)) settings.methodPatterns.push_back(dotted(pattern));
  return addEvents(settings, "MethodEntered+MethodExited");
}

Problem setPrintPath(Settings& settings, std::string_view path) {
  settings.printPath = port::expandFileName(path, "1");
  return {};
}

Problem setChromePath(Settings& settings, std::string_view path) {
  settings.chromePath = port::expandFileName(path, "1");
  return {};
}

Problem setRing(Settings& settings, std::string_view size) {
  const OrProblem<size_t> bytes = options::parseSize(size.empty() ? kDefaultRing : size, kRingBytes, "ring");
  if (!bytes.failed()) settings.ringBytes = *bytes;
  return bytes.problem();
}

Problem addTrace(Requests& requests, std::string_view list) {
  OrProblem<Settings> settings = parseSettings(list);
  if (settings.failed()) return settings.problem();
  if (!settings->hasOutput()) settings->printPath = "";
  requests.traces.push_back(std::move(*settings));
  return {};
}

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {options::Topic::Diagnosis, "-Xtrace[:<OPTION,...>]", options::handler<addTrace>,
     "print events, keep them for a core file, or write them for Perfetto", {.notes = "See [tracing](tracing.md)"}},
    {"-Xtrace", "events=<E+E...>", options::handler<addEvents>, "events or topics, with * for any text",
     {.defaultText = kDefaultEvents}},
    {"-Xtrace", "methods=<P+P...>", options::handler<addMethods>, "the entries and exits of the methods that match",
     {.notes = "A pattern is such as `java.util.HashMap.*` or `*.run`. Other methods run at full speed"}},
    {"-Xtrace", "print[=<FILE>]", options::handler<setPrintPath>, "print a line for each record",
     {.notes = "With no output named, the lines go to standard error"}},
    {"-Xtrace", "ring[=<SIZE>]", options::handler<setRing>, "keep each thread's latest lines in memory",
     {.least = kRingBytes.least, .most = kRingBytes.most, .defaultText = kDefaultRing}},
    {"-Xtrace", "chrome=<FILE>", options::handler<setChromePath>, "write the Trace Event Format"},
};
// clang-format on

}  // namespace

OrProblem<Settings> parseSettings(std::string_view list) {
  options::Values values;
  if (Problem problem = options::applySubOptions(values, "-Xtrace", list)) return problem;
  Settings settings = values.get<Settings>();
  if (Problem problem = settings.events.empty() ? addEvents(settings, kDefaultEvents) : Problem()) return problem;
  return settings;
}

}  // namespace vm::trace
