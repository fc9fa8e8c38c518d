#include "vm/dump/dump_agents.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "gc/heap.h"
#include "hooks/exception_events.h"
#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "options/parsing.h"
#include "port/core_file.h"
#include "port/file.h"
#include "port/file_name.h"
#include "port/memory.h"
#include "port/native_stack.h"
#include "port/system.h"
#include "vm/dump/crash_report.h"
#include "vm/dump/failure_actions.h"
#include "vm/dump/hprof.h"
#include "vm/heap/heap_roots.h"
#include "vm/jdk/thread_dumps/thread_dump.h"
#include "vm/model/class.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/runtime/truncated_files.h"
#include "vm/support/text.h"

namespace vm {
namespace {

using Kind = DumpAgent::Kind;
using hooks::Hooks;

constexpr std::string_view kKindNames[] = {"system", "java", "heap"};
constexpr std::string_view kEventNames[] = {"gpf", "user", "uncaught", "systhrow", "vmstop"};  // by bit
constexpr const char* kDefaultFiles[] = {"core.%pid.%seq.dmp", "javacore.%pid.%seq.txt", "heapdump.%pid.%seq.hprof"};

struct DumpSettings {
  std::vector<DumpAgent> agents{{.kind = Kind::System, .events = DumpAgent::kFault, .isDefault = true}};
  bool allowsCoreOnCrash = true;
};

std::vector<DumpAgent>* agents = nullptr;
int dumpsBegun = 0;
bool allowsCoreOnCrash = true;

// Parses names joined by +, setting bit i for names[i]. Returns 0 if any name is unknown.
uint8_t bitsOf(std::string_view text, std::span<const std::string_view> names) {
  uint8_t bits = 0;
  while (!text.empty()) {
    auto found = std::find(names.begin(), names.end(), takeUntil(text, '+'));
    if (found == names.end()) return 0;
    bits |= 1 << (found - names.begin());
  }
  return bits;
}

Problem setEvents(DumpAgent& agent, std::string_view names) {
  agent.events = bitsOf(names, kEventNames);
  return agent.events != 0 ? "" : "the events are gpf, user, uncaught, systhrow and vmstop, joined by +";
}

Problem useSlashes(std::string& className) {
  className = slashed(className);
  return {};
}

// A dump never overwrites a file, so %seq skips the numbers that earlier runs have used.
std::string nextFileOf(const DumpAgent& agent) {
  std::string pattern = agent.file.empty() ? kDefaultFiles[static_cast<int>(agent.kind)] : agent.file;
  const bool isNumbered = port::expandFileName(pattern, "").size() != port::expandFileName(pattern, "1").size();
  while (true) {
    std::string path =
        port::expandFileName(pattern, std::to_string(__atomic_add_fetch(&dumpsBegun, 1, __ATOMIC_RELAXED)));
    if (!isNumbered || !port::fileExists(path)) return path;
  }
}

// If the agent wants this event and has dumps left, uses up one of them and returns the path to write.
std::optional<std::string> claim(DumpAgent& agent, uint8_t event, std::string_view className) {
  bool passes = agent.filter.empty() || className.empty() || matchesPattern(agent.filter, std::string(className));
  if ((agent.events & event) == 0 || !passes || acquire(agent.dumpsLeft) <= 0 ||
      __atomic_fetch_sub(&agent.dumpsLeft, 1, __ATOMIC_RELAXED) <= 0)
    return std::nullopt;
  return nextFileOf(agent);
}

void reportOutcome(Kind kind, const std::string& path, bool isWritten) {
  std::string_view name = kKindNames[static_cast<int>(kind)];
  port::writeError(
      isWritten ? fmt::format("The {} dump is in {}\n", name, path)
                : fmt::format("warning: cannot write the {} dump to {}: {}\n", name, path, port::lastErrorText()));
}

bool writeDump(Thread& thread, Kind kind, const std::string& path, int gzipLevel = 0) {
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  if (kind == Kind::Java) {
    std::string text = formatThreadDump(thread);
    port::DumpFile file(path);
    file.append(text);
    return file.isGood();
  }
  const StoppedHeap stopped(thread);
  return kind == Kind::Heap ? writeHprof(path, gzipLevel) : port::writeCoreFile(path, nullptr);
}

void onEvent(uint8_t event, std::string_view className = {}) {
  Thread* thread = Thread::currentOrNull();
  for (DumpAgent& agent : *agents) {
    std::optional<std::string> path = thread == nullptr ? std::nullopt : claim(agent, event, className);
    if (!path) continue;
    RunningRegion running(*thread);
    takeDump(*thread, agent.kind, *path);
  }
}

// The crash handler runs under a deadline, in case it hangs. A large process needs longer to write its dump.
void allowTimeForDump() {
  constexpr uint64_t kSlowestBytesPerSecond = 5'000'000;
  port::extendCrashDeadline(port::kCrashSeconds + port::residentBytes() / kSlowestBytesPerSecond);
}

// Whether the default agent may write a core file. If not, this tells the user how to ask for one.
bool mayWriteCoreUnasked() {
  const Problem objection = allowsCoreOnCrash ? port::checkCoreFileAllowed() : "-XX:-CreateCoredumpOnCrash is set";
  if (!objection) return true;
  port::writeError(
      fmt::format("No system dump was written: {}.\n"
                  "To get one, run again with -Xdump:system:events=gpf. It will hold the heap and the environment.\n",
                  objection.text()));
  return false;
}

void dumpAfterCrash(Kind kind, port::SignalContext& context) {
  for (DumpAgent& agent : *agents) {
    std::optional<std::string> path = agent.kind == kind ? claim(agent, DumpAgent::kFault, {}) : std::nullopt;
    if (!path) continue;
    allowTimeForDump();
    if (agent.isDefault && !mayWriteCoreUnasked()) continue;
    if (kind == Kind::System) {
      bool isWritten = port::writeCoreFile(*path, &context);
      reportOutcome(kind, *path, isWritten);
      if (isWritten) port::writeError(fmt::format("To look into it, run: vm-ddr inspect {} stack\n", *path));
    } else if (Thread* thread = Thread::currentOrNull()) {
      RunningRegion running(*thread);
      reportOutcome(kind, *path, writeDump(*thread, kind, *path));
    } else {
      port::writeError(fmt::format("warning: cannot write {}: the thread that crashed is not a Java thread\n", *path));
    }
  }
}

// The VM's state cannot be trusted after a crash, and any step may fault again. The steps that depend least on that
// state therefore come first.
void onCrash(port::SignalContext& context) {
  if (!allowsCoreOnCrash) port::forbidKernelCoreFile();
  const CrashOutput report;
  report.write(describeFault(context));
  recordLeafCaller(context);
  dumpAfterCrash(Kind::System, context);
  report.write("Native stack:\n" + port::describeNativeStack(context.pc()));
  report.write(describeJavaStack(context));
  runCrashCommands();
  dumpAfterCrash(Kind::Java, context);
  dumpAfterCrash(Kind::Heap, context);
}

template <typename Event, typename Listener>
void listenFor(uint8_t event, Listener listener) {
  bool isWanted =
      std::any_of(agents->begin(), agents->end(), [&](const DumpAgent& agent) { return (agent.events & event) != 0; });
  if (isWanted) Hooks::on<Event>(listener).keepForever();
}

// Takes the text after "-Xdump:".
Problem addAgents(DumpSettings& settings, std::string_view text) {
  if (text == "none") {
    settings.agents.clear();
    return {};
  }
  uint8_t kinds = bitsOf(takeUntil(text, ':'), kKindNames);
  if (kinds == 0) return "it takes none, or any of system, java and heap joined by +";
  // The sub-options apply only to this use of -Xdump, so they are parsed into a separate Values.
  options::Values values;
  DumpAgent& agent = values.edit<DumpAgent>();
  agent.events = DumpAgent::kQuitSignal;
  if (Problem problem = options::applySubOptions(values, "-Xdump", text)) return problem;
  // A new agent for crashes replaces any earlier agent of its kind for that event, including the default agent.
  for (DumpAgent& earlier : settings.agents) {
    if ((kinds >> static_cast<int>(earlier.kind) & 1) != 0) earlier.events &= ~(agent.events & DumpAgent::kFault);
  }
  if (!agent.file.empty() && !std::has_single_bit(kinds) && agent.file.find("%seq") == std::string::npos)
    return "several dumps need %seq in the file's name";
  for (Kind kind : {Kind::System, Kind::Java, Kind::Heap}) {
    agent.kind = kind;
    if ((kinds >> static_cast<int>(kind) & 1) != 0) settings.agents.push_back(agent);
  }
  return {};
}

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {options::Topic::Diagnosis, "-Xdump:<KIND[:OPTION,...]>", options::handler<addAgents>,
     "write system, java (thread) or heap dumps at chosen events; the kind none cancels all dumps",
     {.notes = "See [dumps](ddr.md#dumps)"}},
    {"-Xdump", "events=<E+E...>", options::handler<setEvents>,
     "gpf (a crash), user (SIGQUIT), uncaught, systhrow (an exception that the VM itself throws) or vmstop",
     {.defaultText = "user"}},
    {"-Xdump", "filter=<CLASS>", options::field<&DumpAgent::filter, useSlashes>,
     "the exception's class, in which * is any text", {.mayBeEmpty = true}},
    {"-Xdump", "file=<PATH>", options::field<&DumpAgent::file>, "where to write the dump",
     {.notes = "`%seq` is the dump's number, which passes over names that are taken. `%pid` and dates are as for "
               "[the collector's log](gc-tools.md)", .mayBeEmpty = true}},
    {"-Xdump", "count=<N>", options::field<&DumpAgent::dumpsLeft>, "the most dumps to write", {.least = 1}},
    {"-XX", "-CreateCoredumpOnCrash", options::field<&DumpSettings::allowsCoreOnCrash>,
     "write no core file at a crash, unless -Xdump asks for one"},
};
// clang-format on

}  // namespace

OrProblem<std::string> writeSystemDump(Thread& thread, std::string path) {
  if (path.empty()) path = nextFileOf({.kind = Kind::System});
  if (writeDump(thread, Kind::System, path)) return path;
  return Problem(fmt::format("cannot write {}: {}", path, port::lastErrorText()));
}

void takeDump(Thread& thread, DumpAgent::Kind kind, const std::string& path, int gzipLevel) {
  if (kind == Kind::Heap) theVm.heap->collect(thread, gc::CollectionReason::Dump);
  reportOutcome(kind, path, writeDump(thread, kind, path, gzipLevel));
}

void startDumpAgents(const options::Values& values) {
  auto settings = values.get<DumpSettings>();
  agents = new std::vector(std::move(settings.agents));
  allowsCoreOnCrash = settings.allowsCoreOnCrash;
  startFailureActions(values);
  port::installCrashHandler(onCrash);
  surviveTruncatedFiles();
  listenFor<hooks::QuitRequested>(DumpAgent::kQuitSignal, [](const auto&) { onEvent(DumpAgent::kQuitSignal); });
  listenFor<hooks::VmExiting>(DumpAgent::kVmStop, [](const auto&) { onEvent(DumpAgent::kVmStop); });
  listenFor<hooks::ExceptionUncaught>(DumpAgent::kUncaught,
                                      [](const auto& event) { onEvent(DumpAgent::kUncaught, event.className); });
  listenFor<hooks::VmThrowing>(DumpAgent::kVmThrow,
                               [](const auto& event) { onEvent(DumpAgent::kVmThrow, event.className); });
}

}  // namespace vm
