#include "vm/dump/failure_actions.h"

#include <fmt/core.h>

#include <atomic>

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "port/file.h"
#include "port/file_name.h"
#include "port/shell.h"
#include "port/signals.h"
#include "port/system.h"
#include "vm/dump/class_histogram.h"
#include "vm/dump/dump_agents.h"
#include "vm/flags/flags.h"
#include "vm/logging/vm_output.h"
#include "vm/model/thread.h"
#include "vm/runtime/process.h"
#include "vm/support/text.h"

namespace vm {
namespace {

using options::Option;

constexpr int kOutOfMemoryStatus = 3;
// An operator's command may attach a debugger or copy a dump, which takes long.
constexpr unsigned kCrashCommandSeconds = 3600;

// clang-format off
VM_OPTION Option<bool> kDumpsHeap{"-XX", "+HeapDumpOnOutOfMemoryError",
    "write a heap dump when the heap or the metadata first runs out", {.isManageable = true}};
VM_OPTION Option<std::string> kDumpPath{"-XX", "HeapDumpPath=<PATH>", "the file or folder of that dump",
    {.isManageable = true}};
VM_OPTION Option<unsigned> kGzipLevel{"-XX", "HeapDumpGzipLevel=<N>", 0,
    "above 0, compress that dump, and end its name in .gz", {.most = 9, .isManageable = true}};
VM_OPTION Option<Words> kOutOfMemoryCommands{"-XX", "OnOutOfMemoryError=<COMMAND;...>",
    "then run these shell commands, in which %p is the process's id"};
VM_OPTION Option<bool> kCrashes{"-XX", "+CrashOnOutOfMemoryError", "then end as in a crash"};
VM_OPTION Option<bool> kExits{"-XX", "+ExitOnOutOfMemoryError", "then exit with status 3"};
VM_OPTION Option<Words> kCrashCommands{"-XX", "OnError=<COMMAND;...>", "run these shell commands after a crash's report"};
VM_OPTION Option<std::string> kErrorFile{"-XX", "ErrorFile=<PATH>", "also write a crash's report to this file"};
VM_OPTION Option<bool> kReportsToOutput{"-XX", "+ErrorFileToStdout", "print that report on standard output"};
VM_OPTION Option<bool> kReportsToError{"-XX", "+ErrorFileToStderr", "print it on standard error, which is the default"};
VM_OPTION Option<bool> kReportsNothing{"-XX", "+SuppressFatalErrorMessage", "write no such report"};
VM_OPTION Option<bool> kPrintsHistogram{"-XX", "+PrintClassHistogram", "at SIGQUIT, also count the objects of each class",
    {.isManageable = true}};
// clang-format on

// A crash handler can take no lock, so it cannot use flags::current.
const options::Values* given = nullptr;

// Only %p is replaced, because a command may use % itself, as `date +%s` does.
std::string withProcessId(std::string_view command) {
  std::string text;
  while (!command.empty()) {
    const bool isToken = command.starts_with("%p") || command.starts_with("%%");
    text += command.starts_with("%p") ? std::to_string(port::processId()) : std::string(1, command[0]);
    command.remove_prefix(isToken ? 2 : 1);
  }
  return text;
}

// Each use of a flag goes to the shell whole, which runs the commands between its semicolons in turn.
void runCommands(const Words& commands) {
  for (const std::string& each : commands) {
    if (each.empty()) continue;
    const std::string command = withProcessId(each);
    logging::printVmOutput(fmt::format("#   Executing /bin/sh -c \"{}\"...\n", command));
    if (const Problem problem = port::runShellCommand(command))
      port::warn(fmt::format("cannot run '{}': {}", command, problem.text()));
  }
}

std::string heapDumpPath() {
  std::string path = flags::current(kDumpPath);
  if (path.empty() || port::isDirectory(path)) path += path.empty() ? "java_pid%p.hprof" : "/java_pid%p.hprof";
  if (flags::current(kGzipLevel) != 0 && !path.ends_with(".gz")) path += ".gz";
  return port::expandFileName(path, "1");
}

// As on HotSpot, only the first error counts. Threads that run out of memory meanwhile just get their errors.
void onOutOfMemory(const hooks::OutOfMemory& event) {
  static constinit std::atomic<bool> hasActed = false;
  if (!event.isOfJavaMemory) return;
  const options::Values& values = *given;
  const bool dumpsHeap = flags::current(kDumpsHeap);
  const Words commands = values[kOutOfMemoryCommands];
  if (!(dumpsHeap || !commands.empty() || values[kCrashes] || values[kExits]) || hasActed.exchange(true)) return;

  Thread& thread = Thread::current();
  const RunningRegion running(thread);
  if (dumpsHeap) takeDump(thread, DumpAgent::Kind::Heap, heapDumpPath(), static_cast<int>(flags::current(kGzipLevel)));
  if (!commands.empty()) {
    const SafeRegion waiting(thread);  // so that a command can attach to this process
    logging::printVmOutput(fmt::format("#\n# java.lang.OutOfMemoryError: {}\n# -XX:OnOutOfMemoryError=\"{}\"\n",
                                       event.message, joinWith('\n', commands)));
    runCommands(commands);
  }
  if (!values[kCrashes] && !values[kExits]) return;
  logging::printVmOutput(fmt::format("{} due to java.lang.OutOfMemoryError: {}\n",
                                     values[kCrashes] ? "Aborting" : "Terminating", event.message));
  values[kCrashes] ? port::abortProcess() : haltVm(kOutOfMemoryStatus);
}

void onQuit(const hooks::QuitRequested& event) {
  if (flags::current(kPrintsHistogram)) logging::printVmOutput(formatClassHistogram(*event.thread));
}

}  // namespace

void startFailureActions(const options::Values& values) {
  given = &values;
  hooks::Hooks::on<hooks::OutOfMemory>(onOutOfMemory).keepForever();
  hooks::Hooks::on<hooks::QuitRequested>(onQuit).keepForever();
}

CrashOutput::CrashOutput() {
  const std::string pattern = (*given)[kErrorFile];
  if (pattern.empty() || (*given)[kReportsNothing]) return;
  const std::string path = port::expandFileName(pattern, "1");
  file_ = port::OutputFile::create(path, port::FileUse::Log);
  if (!file_) port::warn(fmt::format("cannot write the crash's report to {}: {}", path, port::lastErrorText()));
}

void CrashOutput::write(std::string_view text) const {
  if ((*given)[kReportsNothing]) return;
  (*given)[kReportsToOutput] && !(*given)[kReportsToError] ? port::writeOutput(text) : port::writeError(text);
  if (file_) static_cast<void>(file_->write(text));
}

void runCrashCommands() {
  const Words commands = (*given)[kCrashCommands];
  if (commands.empty()) return;
  port::extendCrashDeadline(kCrashCommandSeconds);
  runCommands(commands);
  port::extendCrashDeadline(port::kCrashSeconds);
}

}  // namespace vm
