// vm-gclog: statistics and plots from verbose GC logs.
#include <fmt/core.h>

#include "gc/analysis/summary.h"
#include "port/file.h"

namespace {

constexpr std::string_view kUsage = R"(usage: vm-gclog [--json] [--html OUT] FILE...
Summarises logs from -Xverbose:gc or -Xverbosegclog: pauses, phases, throughput, allocation and promotion.
The rotated files of one process are read as one log; the name without its .001 stands for them all.

  --json       print JSON in place of the tables
  --html OUT   also write one page that plots and compares the logs
)";

int fail(const std::string& why) {
  port::writeError(fmt::format("vm-gclog: {}\n", why));
  return 1;
}

int refuse(const std::string& why) {
  port::writeError(fmt::format("vm-gclog: {}\n{}", why, kUsage));
  return 2;
}

// `--html *.xml` makes the first log the output, so a log is refused even when it is not an input.
bool holdsALog(const std::string& path, const std::vector<gc::analysis::Run>& runs) {
  for (const gc::analysis::Run& run : runs) {
    for (const std::string& file : run.files) {
      if (port::isSameFile(path, file)) return true;
    }
  }
  const std::optional<port::FileStatus> status = port::fileStatus(path);
  return status && status->size != 0 && !gc::analysis::readLogs({path}).failed();
}

int report(const std::vector<std::string>& paths, bool json, const std::optional<std::string>& htmlPath) {
  const OrProblem<std::vector<gc::analysis::Run>> logs = gc::analysis::readLogs(paths);
  if (logs.failed()) return fail(logs.problem().text());
  const std::vector<gc::analysis::Run>& runs = *logs;
  for (const gc::analysis::Run& run : runs) {
    if (run.isCutOff)
      port::writeError(
          fmt::format("vm-gclog: warning: {} is cut off; its complete pauses are used\n", run.files.back()));
    if (run.damagedPauses != 0) {
      port::writeError(
          fmt::format("vm-gclog: warning: damaged pauses in {} are left out: {}\n", run.name(), run.damagedPauses));
    }
  }
  if (htmlPath) {
    if (holdsALog(*htmlPath, runs)) return fail(fmt::format("--html {} would overwrite a log", *htmlPath));
    if (Problem problem = port::writeFile(*htmlPath, asHtml(runs)))
      return fail(fmt::format("cannot write {}: {}", *htmlPath, problem.text()));
  }
  return port::writeOutput(json ? asJson(runs) : asText(runs))
             ? 0
             : fail("cannot write the output: " + port::lastErrorText());
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> paths;
  std::optional<std::string> htmlPath;
  bool json = false;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--help" || argument == "-h") return port::writeOutput(kUsage) ? 0 : 1;
    if (argument == "--json") {
      json = true;
    } else if (argument == "--html") {
      if (++i == argc) return refuse("--html needs the name of the page to write");
      htmlPath = argv[i];
    } else if (argument.starts_with('-')) {
      return refuse("unknown option " + argument);
    } else {
      paths.push_back(argument);
    }
  }
  return paths.empty() ? refuse("no log given") : report(paths, json, htmlPath);
}
