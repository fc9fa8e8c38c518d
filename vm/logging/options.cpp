// -Xlog, and the older options that stand for a use of it.
#include <fmt/core.h>

#include <optional>
#include <vector>

#include "options/option.h"
#include "vm/logging/configuration.h"

namespace vm::logging {
namespace {

struct Settings {
  std::vector<Request> requests;
  bool isDisabledFirst = false;
  bool wantsHelp = false;
  bool logsCollections = false;
  bool logsCollectionDetails = false;
  std::string collectionFile;
  bool logsClasses = false;
  bool logsNatives = false;
  bool logsModules = false;
};

Problem addRequest(Settings& settings, std::string_view text) {
  if (text == "disable") {
    settings = {.isDisabledFirst = true};
  } else if (text == "help") {
    settings.wantsHelp = true;
  } else if (text != "async" &&
             !text.starts_with("async:")) {  // which tunes HotSpot's buffering; each line is written at once here
    const OrProblem<Request> request = splitRequest(text);
    if (request.failed()) return request.problem();
    settings.requests.push_back(*request);
    return parseRequest(*request).problem();
  }
  return {};
}

using options::field;
using options::Topic;

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {"-verbose", "gc", field<&Settings::logsCollections>, "print a line for each collection",
     {.hotspotName = "+PrintGC"}},
    {"-verbose", "class", field<&Settings::logsClasses>, "print a line for each class that is loaded or unloaded"},
    {"-verbose", "jni", field<&Settings::logsNatives>, "print a line for each native method that is bound"},
    {"-verbose", "module", field<&Settings::logsModules>, "print a line for each module that is defined"},
    {Topic::Diagnosis, "-Xlog[:<WHAT[:OUTPUT[:DECORATORS[:OPTIONS]]]>]", options::handler<addRequest>,
     "log collections, classes and more, as java does; -Xlog:help explains", {.notes = "See [logging](logging.md)"}},
    {"-XX", "+PrintGCDetails", field<&Settings::logsCollectionDetails>, "as -Xlog:gc*"},
    {Topic::Compatibility, "-Xloggc:<FILE>", field<&Settings::collectionFile>,
     "as -Xlog:gc:FILE; -verbose:gc and -XX:+PrintGCDetails then write there too"},
};
// clang-format on

}  // namespace

bool isHelpRequested(const options::Values& values) { return values.get<Settings>().wantsHelp; }

Problem start(const options::Values& values) {
  auto settings = values.get<Settings>();
  if (settings.isDisabledFirst) disableAll();
  if (settings.logsClasses) setVerbose(Subject::Classes, true);
  if (settings.logsNatives) setVerbose(Subject::Natives, true);
  if (settings.logsModules) settings.requests.insert(settings.requests.begin(), {"module+load"});
  if (settings.logsCollections || settings.logsCollectionDetails || !settings.collectionFile.empty()) {
    const std::string output = settings.collectionFile.empty() ? "" : "file=" + settings.collectionFile;
    settings.requests.insert(settings.requests.begin(), {settings.logsCollectionDetails ? "gc*" : "gc", output});
  }
  for (const Request& request : settings.requests) {
    if (Problem problem = configure(request)) return fmt::format("-Xlog: {}", problem.text());
  }
  return {};
}

}  // namespace vm::logging
