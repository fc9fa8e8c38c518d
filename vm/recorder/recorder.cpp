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
#include "vm/upcalls/compiler.h"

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

Problem startEach(Thread& thread, const std::vector<std::string>& recordings) {
  for (const std::string& parameters : recordings) {
    const HandleScope scope(thread);
    Result<commands::Answer> outcome = startAtLaunch(thread, parameters);
    if (outcome.failed()) return describeThrowable(thread.takeException());
    const commands::Answer answer = outcome.value();
    if (answer.isRefusal) return answer.text;
    logLines("jfr,startup", logging::Level::Info, answer.text);
  }
  return {};
}

}  // namespace

void install(const options::Values& values) {
  adoptOptions(values);
  theVm.eventClasses = &eventClassServices();
  // This comes before -Xlog is applied, which may therefore turn the lines off again.
  if (!values.get<Recordings>().parameters.empty()) VM_CHECK(!logging::configure({"jfr+startup"}));
  NativeTable natives;
  bindEntryNatives(natives);
}

// The JDK parses its settings, describes its types and instruments its classes. Compiling all that as usual would cost
// more than it saves.
Problem startRequestedRecordings(Thread& thread, const options::Values& values) {
  const std::vector<std::string> recordings = values.get<Recordings>().parameters;
  if (theVm.compiler != nullptr) theVm.compiler->setFrugal(!recordings.empty());
  Problem problem = startEach(thread, recordings);
  if (theVm.compiler != nullptr) theVm.compiler->setFrugal(false);
  return problem;
}

}  // namespace vm::recorder
