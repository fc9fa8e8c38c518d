#include "vm/launcher/process_options.h"

#include "options/option.h"
#include "port/limits.h"
#include "port/signals.h"
#include "port/system.h"
#include "vm/jni/native_call.h"

namespace vm::launcher {
namespace {

using options::field;

struct ProcessOptions {
  bool honoursContainer = true;
  bool raisesFileLimit = true;
  bool chainsSignals = true;
  bool restoresFloatingPoint = false;
};

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {"-XX", "-UseContainerSupport", field<&ProcessOptions::honoursContainer>,
     "ignore the limits of control groups", {.notes = "See [containers](compatibility.md#containers-and-limits)"}},
    {"-XX", "-MaxFDLimit", field<&ProcessOptions::raisesFileLimit>,
     "do not raise the soft limit on open files to the hard one"},
    {"-XX", "-UseSignalChaining", field<&ProcessOptions::chainsSignals>,
     "pass no fault on to a library's handler", {.notes = "See [signals](compatibility.md#signals)"}},
    {"-XX", "+RestoreMXCSROnJNICalls", field<&ProcessOptions::restoresFloatingPoint>,
     "put back Java's floating-point mode after each native call"},
};
// clang-format on

}  // namespace

void applyProcessOptions(const options::Values& values) {
  const auto chosen = values.get<ProcessOptions>();
  port::setHonoursContainer(chosen.honoursContainer);
  if (chosen.raisesFileLimit) port::raiseOpenFileLimit();
  port::fitCHeapInAddressSpace();
  port::setChainsSignals(chosen.chainsSignals);
  restoresFloatingPoint = chosen.restoresFloatingPoint;
}

}  // namespace vm::launcher
