// The list of outputs, and what reads and changes it.
#include "vm/logging/logging.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <vector>

#include "port/check.h"
#include "port/file.h"
#include "port/sync.h"
#include "vm/logging/configuration.h"
#include "vm/logging/output.h"
#include "vm/logging/sources.h"

namespace vm::logging {
namespace {

constexpr size_t kMostOutputs = 64;

struct Verbosity {
  std::string_view tags;
  Level level;
  const char* on;
  const char* off;
};

// By Subject.
constexpr Verbosity kVerbosities[] = {
    {"gc", Level::Info, "gc", "gc*=off"},
    {"class,load", Level::Info, "class+load,class+unload", "class+load*=off,class+unload*=off"},
    {"jni,resolve", Level::Debug, "jni+resolve=debug", "jni+resolve=off"},
};

constinit port::Mutex outputsLock{port::LockRank::LogOutputs};
constinit std::vector<Output>* allOutputs VM_GUARDED_BY(outputsLock) = nullptr;
// Until this is set, only warnings and errors are logged, and asking about any other line costs no lock.
constinit std::atomic<bool> isConfigured = false;

// The first two are standard output, which takes warnings and errors, and standard error.
std::vector<Output>& outputs() VM_REQUIRES(outputsLock) {
  if (allOutputs != nullptr) return *allOutputs;
  allOutputs = new std::vector<Output>();
  for (const char* name : {"stdout", "stderr"}) {
    Output& output = allOutputs->emplace_back(name, Rotation());
    VM_CHECK(!output.open());
    output.decorators = *parseDecorators("");
  }
  allOutputs->front().selection = *Selection::parse("all=warning");
  return *allOutputs;
}

std::vector<Source> allSources() {
  std::vector<Source> sources(collectionSources().begin(), collectionSources().end());
  sources.insert(sources.end(), runtimeSources().begin(), runtimeSources().end());
  return sources;
}

bool isTakenBy(const Selection& selection, const Source& source) {
  return source.level >= selection.levelFor(source.tags);
}

// The JDK's recorder logs under many sets of tags, which all have "jfr".
bool selectsAnything(const Selector& selector) {
  return std::ranges::count(selector.tags, "jfr") != 0 ||
         std::ranges::any_of(allSources(), [&](const Source& source) { return selector.matches(source.tags); });
}

void warnOfEmptySelectors(const Selection& selection) {
  Words empty;
  for (const Selector& selector : selection.selectors()) {
    if (selector.level < Level::Warning && !selectsAnything(selector)) empty.push_back(selector.tagsText());
  }
  if (!empty.empty())
    port::warn(
        fmt::format("-Xlog: this VM logs nothing under {}; -Xlog:help lists what it does", joinWith(',', empty)));
}

Problem startSources(const Selection& selection) {
  for (const Source& source : allSources()) {
    if (source.start == nullptr || !isTakenBy(selection, source) || source.start()) continue;
    const bool isNamed = std::ranges::any_of(
        selection.selectors(), [&](const Selector& each) { return !each.tags.empty() && each.matches(source.tags); });
    if (isNamed) return fmt::format("{} can be logged only from the start, with -Xlog", source.tags);
  }
  return {};
}

// Configures the output that is named. If there is none, `opened` becomes it, and without that this returns false.
bool applyTo(const Configuration& wanted, std::optional<Output> opened = {}) {
  const port::LockGuard guard(outputsLock);
  std::vector<Output>& all = outputs();
  size_t index = 0;
  while (index < all.size() && all[index].name() != wanted.output && wanted.output != fmt::format("#{}", index))
    ++index;
  if (index == all.size()) {
    if (!opened) return false;
    all.push_back(std::move(*opened));
  }
  all[index].selection.add(wanted.selection);
  all[index].decorators = wanted.decorators;
  isConfigured = true;
  return true;
}

size_t outputCount() {
  const port::LockGuard guard(outputsLock);
  return outputs().size();
}

}  // namespace

bool isOn(std::string_view tags, Level level) {
  if (!isConfigured) return level >= Level::Warning;
  const port::LockGuard guard(outputsLock);
  return std::ranges::any_of(outputs(), [&](const Output& each) { return level >= each.selection.levelFor(tags); });
}

void write(std::string_view tags, Level level, std::string_view text) {
  const port::LockGuard guard(outputsLock);
  for (Output& output : outputs()) {
    if (level >= output.selection.levelFor(tags)) output.write(tags, level, text);
  }
}

Problem configure(const Request& request) {
  const OrProblem<Configuration> wanted = parseRequest(request);
  if (wanted.failed()) return wanted.problem();
  warnOfEmptySelectors(wanted->selection);
  if (Problem problem = startSources(wanted->selection)) return problem;
  if (applyTo(*wanted)) return {};
  if (wanted->output.starts_with('#')) return fmt::format("there is no output {}", wanted->output);
  if (outputCount() >= kMostOutputs) return fmt::format("there can be no more than {} outputs", kMostOutputs);
  // Opening a FIFO waits for a reader, so it is done without the lock that every line needs.
  Output output(wanted->output, wanted->rotation);
  if (Problem problem = output.open()) return problem;
  applyTo(*wanted, std::move(output));
  return {};
}

void disableAll() {
  const port::LockGuard guard(outputsLock);
  std::vector<Output>& all = outputs();
  all.erase(all.begin() + 2, all.end());
  for (Output& output : all) output.selection = {};
  isConfigured = true;
}

void rotateFiles() {
  const port::LockGuard guard(outputsLock);
  for (Output& output : outputs()) output.rotate();
}

std::string describeOutputs() {
  const port::LockGuard guard(outputsLock);
  std::string text = "Log output configuration:\n";
  for (size_t i = 0; i < outputs().size(); ++i) text += fmt::format(" #{}: {}\n", i, outputs()[i].describe());
  return text;
}

bool isVerbose(Subject subject) {
  const Verbosity& verbosity = kVerbosities[static_cast<int>(subject)];
  const port::LockGuard guard(outputsLock);
  return verbosity.level >= outputs().front().selection.levelFor(verbosity.tags);
}

// Unlike `configure`, this keeps the decorators.
void setVerbose(Subject subject, bool isOn) {
  const Verbosity& verbosity = kVerbosities[static_cast<int>(subject)];
  const Selection selection = *Selection::parse(isOn ? verbosity.on : verbosity.off);
  VM_CHECK(!startSources(selection));
  const port::LockGuard guard(outputsLock);
  outputs().front().selection.add(selection);
  isConfigured = true;
}

std::string sourcesTable() {
  std::string table = "| Tags | Level | Lines |\n| --- | --- | --- |\n";
  for (const Source& source : allSources()) {
    table += fmt::format("| `{}` | {} | {} |\n", joinWith('+', splitAt(',', source.tags)),
                         kLevelNames[static_cast<int>(source.level)], source.help);
  }
  return table;
}

std::string helpText() {
  std::string text =
      "Usage: -Xlog[:WHAT[:OUTPUT[:DECORATORS[:OPTIONS]]]], or -Xlog:disable\n"
      "  WHAT        TAG[+TAG...][*][=LEVEL],... or all; with *, lines that have more tags match too\n"
      "  LEVEL       trace, debug, info (the default), warning, error or off\n"
      "  OUTPUT      stdout (the default), stderr or file=PATH, with %p for the process and %t for the time\n"
      "  DECORATORS  none, or any of time, utctime, uptime, timemillis, uptimemillis, timenanos, uptimenanos,\n"
      "              hostname, pid, tid, level and tags\n"
      "  OPTIONS     filecount=N (default: 5), filesize=SIZE (default: 20m), foldmultilines=true\n"
      "What is logged:\n";
  for (const Source& source : allSources()) {
    const std::string selector =
        fmt::format("{}={}", joinWith('+', splitAt(',', source.tags)), kLevelNames[static_cast<int>(source.level)]);
    text += fmt::format("  {:<24}{}\n", selector, source.help);
  }
  return text;
}

}  // namespace vm::logging
