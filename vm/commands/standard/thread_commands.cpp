// The commands Thread.*.
#include <fmt/format.h>

#include "vm/commands/command.h"
#include "vm/commands/standard/java_answers.h"
#include "vm/jdk/thread_dumps/thread_dump.h"
#include "vm/runtime/strings.h"

namespace vm::commands {
namespace {

constexpr auto kByThreads = "Medium: Grows with the number of threads.";

constexpr Parameter kLocks{"-l",
                           Type::Boolean,
                           "Also list each thread's java.util.concurrent locks, which walks the heap",
                           {.byDefault = "false"}};
constexpr Parameter kUsage{"-e",
                           Type::Boolean,
                           "Also give each thread's processor time and the bytes that it has allocated",
                           {.byDefault = "false"}};
constexpr const Parameter* kPrintParameters[] = {&kLocks, &kUsage};

Result<Answer> print(Thread& thread, const Arguments& arguments) {
  return Answer{formatThreadDump(thread, {.synchronizers = arguments.isOn(kLocks), .usage = arguments.isOn(kUsage)})};
}

constexpr Parameter kOverwrite{"-overwrite", Type::Boolean, "Replace the file if it exists", {.byDefault = "false"}};
constexpr Parameter kFormat{"-format", Type::Text, "plain or json", {.byDefault = "plain"}};
constexpr Parameter kPath{"filepath", Type::File, "The file to write", {.isPositional = true, .isMandatory = true}};
constexpr const Parameter* kDumpParameters[] = {&kOverwrite, &kFormat, &kPath};

Result<Answer> dumpToFile(Thread& thread, const Arguments& arguments) {
  const std::string format = arguments.text(kFormat);
  if (format != "plain" && format != "json")
    return Answer::refusal(fmt::format("The format must be plain or json, but is '{}'.", format));
  const Handle<Object> path = thread.hold(TRY(newString(thread, arguments.text(kPath))));
  return answerFrom(thread, format == "json" ? known::ThreadDumper::dumpAsJson : known::ThreadDumper::dumpAsText, path,
                    arguments.isOn(kOverwrite));
}

// clang-format off
VM_COMMAND Command kCommands[] = {
    {"Thread.print", "Print the stack and the locks of each platform thread, and any deadlock.", print,
     {.parameters = kPrintParameters, .impact = kByThreads, .suspension = Suspension::Ignored}},
    {"Thread.dump_to_file", "Write the stacks of all threads, virtual ones too, to a file.", dumpToFile,
     {.parameters = kDumpParameters, .impact = kByThreads, .permission = Permission::Control, .releases = kSince21}},
    {"Thread.vthread_scheduler", "Describe the scheduler of virtual threads.",
     runInJava<known::VirtualThreadCommands::printScheduler>, {.releases = kSince25}},
    {"Thread.vthread_pollers", "Describe the pollers that wake virtual threads when a socket is ready.",
     runInJava<known::VirtualThreadCommands::printPollers>, {.releases = kSince25}},
};
// clang-format on

}  // namespace
}  // namespace vm::commands
