// Starts the XML log if the options ask for it.
#include "gc/log/verbose_log.h"

#include "gc/log/listeners.h"
#include "options/option.h"
#include "port/text.h"

namespace gc {
namespace {

Problem setLogFile(LogSettings& settings, std::string_view text) {
  const bool rotates = text.find(',') != text.npos;
  settings.xml = true;
  settings.file = port::takeUntil(text, ',');
  if (settings.file.empty()) settings.file = "verbosegc.%Y%m%d.%H%M%S.%pid.txt";
  settings.files = settings.pausesPerFile = 0;
  if (!rotates) return {};

  constexpr options::Range kCounts{1, UINT32_MAX};
  const OrProblem<uint64_t> files = options::parseNumber(port::takeUntil(text, ','), kCounts);
  const OrProblem<uint64_t> pauses = options::parseNumber(text, kCounts);
  if (files.failed() || pauses.failed())
    return "it needs two counts above zero to rotate: -Xverbosegclog:FILE,FILES,PAUSES";
  settings.files = *files;
  settings.pausesPerFile = *pauses;
  return {};
}

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {options::Topic::Diagnosis, "-Xverbose:gc", options::field<&LogSettings::xml>,
     "log collections as XML to standard error"},
    {options::Topic::Diagnosis, "-Xverbosegclog[:<FILE[,FILES,PAUSES]>]", options::handler<setLogFile>,
     "log collections as XML to a file", {.notes = "See [the logs](gc-tools.md)"}},
};
// clang-format on

}  // namespace

std::unique_ptr<VerboseLog> startVerboseLog(const LogSettings& settings) {
  return settings.xml ? startXmlLog(settings) : nullptr;
}

}  // namespace gc
