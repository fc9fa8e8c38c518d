// The commands that say what this process is and how it was started.
#include <fmt/format.h>

#include "port/file.h"
#include "port/statistics.h"
#include "port/system.h"
#include "port/time.h"
#include "port/time_text.h"
#include "vm/commands/command.h"
#include "vm/commands/standard/java_answers.h"
#include "vm/jdk/counters/counters.h"
#include "vm/jdk/management/pools.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/model/loader.h"
#include "vm/runtime/process.h"
#include "vm/support/release_file.h"
#include "vm/support/text.h"

namespace vm::commands {
namespace {

std::string propertyAtStart(std::string_view name) {
  const std::string* value = process.property(name);
  return value == nullptr ? "" : *value;
}

std::string versionText() {
  return fmt::format("{} version {}\nJDK {}\n", propertyAtStart("java.vm.name"), propertyAtStart("java.vm.version"),
                     releaseValue(process.jdkHome, "JAVA_VERSION"));
}

std::string commandLineText() {
  std::string text = "VM Arguments:\n";
  if (!process.vmArguments.empty()) text += fmt::format("jvm_args: {}\n", joinWith(' ', process.vmArguments));
  return text + fmt::format("java_command: {}\njava_class_path (initial): {}\nLauncher Type: {}\n", process.command,
                            propertyAtStart("java.class.path"), propertyAtStart("sun.java.launcher"));
}

std::string uptimeText() { return fmt::format("{:.3f} s\n", static_cast<double>(process.uptimeMillis()) / 1000); }

std::string mappingsText() {
  const OrProblem<std::string> maps = port::readFile("/proc/self/maps");
  return "Dynamic libraries:\n" + (maps.failed() ? "cannot read them: " + maps.problem().text() + "\n" : *maps);
}

std::string summaryText() {
  const ThreadCounts threads = threadCounts();
  const port::ProcessSize size = port::processSize();
  std::string text = fmt::format("{}\n{}\nUptime: {}", versionText(), commandLineText(), uptimeText());
  text +=
      fmt::format("Threads: {} live, {} of them daemons; {} started\n", threads.live, threads.daemons, threads.started);
  text += fmt::format("Classes: {} loaded, {} unloaded\n", classCounts().loaded, classCounts().unloaded);
  text += fmt::format("Performance counters: {}\n", counters::describeFile());
  text += fmt::format("Process: {}K resident, {}K virtual\n", size.physicalBytes >> 10, size.virtualBytes >> 10);
  text +=
      fmt::format("Machine: kernel {}, {} processors, {}K of memory{}\n", port::kernelVersion(), port::processorCount(),
                  port::physicalMemoryBytes() >> 10, port::isInContainer() ? ", in a container" : "");
  return text + fmt::format("\nHeap:\n{}\n{}", describePools(), port::describeMemoryUse());
}

template <std::string (*Text)()>
Result<Answer> print(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return Answer{Text()};
}

constexpr Parameter kDate{"-date", Type::Boolean, "Put the local date and time first", {.byDefault = "false"}};
constexpr const Parameter* kUptimeParameters[] = {&kDate};

Result<Answer> printUptime(Thread& /*thread*/, const Arguments& arguments) {
  if (!arguments.isOn(kDate)) return Answer{uptimeText()};
  return Answer{port::isoText(port::localTime(port::wallClockNanos())) + ": " + uptimeText()};
}

// clang-format off
VM_COMMAND Command kCommands[] = {
    {"VM.version", "Print the versions of the VM and the JDK.", print<versionText>, {.suspension = Suspension::Ignored}},
    {"VM.command_line", "Print the options and the command that started the VM.", print<commandLineText>,
     {.suspension = Suspension::Ignored}},
    {"VM.uptime", "Print the seconds since the VM started.", printUptime,
     {.parameters = kUptimeParameters, .suspension = Suspension::Ignored}},
    {"VM.dynlibs", "List the process's mappings, with its native libraries.", print<mappingsText>,
     {.suspension = Suspension::Ignored}},
    {"VM.info", "Print a summary of the VM, its memory and the machine.", print<summaryText>,
     {.suspension = Suspension::Ignored}},
    {"VM.system_properties", "Print the system properties.", runInJava<known::VMSupport::serializeProperties>,
     {.permission = Permission::SystemProperties}},
};
// clang-format on

}  // namespace
}  // namespace vm::commands
