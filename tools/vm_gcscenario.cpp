// vm-gcscenario: runs scenario files on the collector, with no Java.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "gc/scenario/scenario.h"
#include "port/file.h"

namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

constexpr std::string_view kUsage = R"(usage: vm-gcscenario [OPTION...] FILE.xml...
Builds each file's object graphs in a real heap, collects, and checks the heap and the log.

  --policy NAME   use this collector in place of the file's: any that -Xgcpolicy takes
  --threads N     the number of collector threads
  --keep-log      leave the verbose log in the current directory (also -keepVerboseLog)

Exit status: 0 if all passed, 1 if one failed, 2 if one is invalid.
)";

struct Options {
  std::string policy;
  unsigned threads = 0;
  bool keepLog = false;
};

int runFile(const std::string& path, const Options& options) {
  const OrProblem<std::string> text = port::readFile(path);
  if (text.failed()) {
    port::writeError(fmt::format("vm-gcscenario: cannot read {}: {}\n", path, text.problem().text()));
    return kBadInput;
  }
  OrProblem<gc::scenario::Scenario> scenario = gc::scenario::parse(path, *text);
  if (scenario.failed()) {
    port::writeError(scenario.problem().text() + "\n");
    return kBadInput;
  }
  for (const gc::scenario::Diagnostic& warning : scenario->warnings)
    port::writeError(warning.describe(path, "warning") + "\n");
  if (!options.policy.empty()) scenario->settings.policy = options.policy;
  scenario->settings.threads = options.threads;

  const gc::scenario::Outcome outcome = gc::scenario::run(*scenario, options.keepLog);
  for (const std::string& log : outcome.keptLogs) port::writeOutput(fmt::format("{}: log kept in {}\n", path, log));
  if (outcome.failure) {
    port::writeError(outcome.failure.text() + "\n");
    return kFailed;
  }
  port::writeOutput(
      fmt::format("{}: passed under {} (scavenges: {}, global collections: {}, checks: {}, skipped: {})\n", path,
                  scenario->settings.policy, outcome.statistics.scavenges.count, outcome.statistics.globals.count,
                  outcome.checksPassed, outcome.checksSkipped));
  return 0;
}

int refuse(const std::string& why) {
  port::writeError(fmt::format("vm-gcscenario: {}\n{}", why, kUsage));
  return kBadInput;
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  std::vector<std::string> paths;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--help" || argument == "-h") return port::writeOutput(kUsage) ? 0 : kFailed;
    if ((argument == "--policy" || argument == "--threads") && i + 1 == argc)
      return refuse(argument + " needs a value");
    if (argument == "--policy") {
      options.policy = argv[++i];
    } else if (argument == "--threads") {
      const std::string_view count = argv[++i];
      const bool isNumber = std::from_chars(count.begin(), count.end(), options.threads).ptr == count.end();
      if (!isNumber || options.threads == 0) return refuse(fmt::format("--threads {} is not a number above 0", count));
    } else if (argument == "--keep-log" || argument == "-keepVerboseLog") {
      options.keepLog = true;
    } else if (argument.starts_with('-')) {
      return refuse("unknown option " + argument);
    } else {
      paths.push_back(argument);
    }
  }
  if (paths.empty()) return refuse("no scenario file given");
  int status = 0;
  for (const std::string& path : paths) status = std::max(status, runFile(path, options));
  return status;
}
