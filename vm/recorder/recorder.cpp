#include "vm/recorder/recorder.h"

#include <string>
#include <vector>

#include "options/option.h"
#include "vm/logging/logging.h"
#include "vm/model/vm.h"
#include "vm/recorder/commands.h"
#include "vm/recorder/configuration.h"
#include "vm/recorder/event_classes.h"
#include "vm/recorder/log.h"
#include "vm/recorder/natives.h"
#include "vm/runtime/exceptions.h"

namespace vm::recorder {
namespace {

struct Recordings {
  std::vector<std::string> parameters;
};

// The JDK parses the text, and would take an empty one for a parameter with no name.
Problem addRecording(Recordings& recordings, std::string_view text) {
  recordings.parameters.emplace_back(text.empty() ? "dumponexit=false" : text);
  return {};
}

VM_OPTION options::Declaration kStart{"-XX",
                                      "StartFlightRecording[=<OPTIONS>]",
                                      options::handler<addRecording>,
                                      "start a recording, with the parameters of the command JFR.start",
                                      {.notes = "See [Flight Recorder](flight-recorder.md)"}};

}  // namespace

void install(const options::Values& values) {
  adoptOptions(values);
  theVm.eventClasses = &eventClassServices();
  // This comes before -Xlog is applied, which may therefore turn the lines off again.
  if (!values.get<Recordings>().parameters.empty()) VM_CHECK(!logging::configure({"jfr+startup"}));
  NativeTable natives;
  bindEntryNatives(natives);
}

Problem startRequestedRecordings(Thread& thread, const options::Values& values) {
  for (const std::string& parameters : values.get<Recordings>().parameters) {
    const HandleScope scope(thread);
    Result<commands::Answer> outcome = startAtLaunch(thread, parameters);
    if (outcome.failed()) return describeThrowable(thread.takeException());
    const commands::Answer answer = outcome.value();
    if (answer.isRefusal) return answer.text;
    logLines("jfr,startup", logging::Level::Info, answer.text);
  }
  return {};
}

}  // namespace vm::recorder
