// To add a command, write its function and give it a row in kCommands.
#include "vm/attach/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gc/heap.h"
#include "port/core_file.h"
#include "port/file.h"
#include "vm/dump/class_histogram.h"
#include "vm/dump/hprof.h"
#include "vm/heap/heap_roots.h"
#include "vm/jdk/thread_dumps/thread_dump.h"
#include "vm/jdk/threads/signals.h"
#include "vm/jvmti/agent_libraries.h"
#include "vm/known/known.h"
#include "vm/model/vm.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/process.h"
#include "vm/threads/suspension_scope.h"

namespace vm::attach {
namespace {

using Arguments = decltype(Request::arguments);

// JEP 451 added the warning. The library that runs Java agents prints its own, which names the agent's JAR file.
void warnOfNativeAgent(const std::string& library) {
  static auto& warnedOf = *new std::set<std::string>;
  if (!kSince21.hasRunning() || !process.warnsOfDynamicAgents || library == "instrument") return;
  if (!warnedOf.insert(library).second) return;
  port::writeError(
      fmt::format("WARNING: A JVM TI agent has been loaded dynamically ({})\n"
                  "WARNING: Start the VM with -XX:+EnableDynamicAgentLoading to allow that without this warning\n",
                  library));
}

Result<Reply> loadAgent(Thread& thread, const Arguments& arguments) {
  const auto& [library, isPath, options] = arguments;
  if (!process.allowsDynamicAgents) {
    return Reply::failure(
        "Dynamic agent loading is not enabled. Start the target VM with -XX:+EnableDynamicAgentLoading.");
  }
  if (library.empty()) return Reply::failure("load needs the name of a library");
  const OrProblem<int> code = jvmti::attachAgent(thread, {library, isPath == "true", options, true});
  if (code.failed()) return Reply::failure(fmt::format("{} was not loaded.\n{}", library, code.problem().text()));
  warnOfNativeAgent(library);
  return Reply{fmt::format("return code: {}\n", *code)};
}

template <const KnownMethod& Serialize>
Result<Reply> listProperties(Thread& thread, const Arguments& /*arguments*/) {
  const std::span<char> bytes = TRY(Serialize.call<Ref<Array>>(thread))->template elements<char>();
  return Reply{{bytes.begin(), bytes.end()}};
}

Result<Reply> dumpThreads(Thread& thread, const Arguments& /*arguments*/) { return Reply{formatThreadDump(thread)}; }

Result<Reply> actAsOnQuitSignal(Thread& thread, const Arguments& /*arguments*/) {
  answerQuitSignal(thread);
  return Reply{};
}

// `which` is how jmap says whether the dead objects count.
Problem collectIfAsked(Thread& thread, const std::string& which) {
  if (which == "-all") return {};
  if (which != "-live" && !which.empty()) return fmt::format("expected -live or -all, but got '{}'", which);
  theVm.heap->collect(thread, gc::CollectionReason::Dump);
  return {};
}

Reply cannotWrite(const std::string& path) {
  return Reply::failure(fmt::format("cannot write {}: {}", path, port::lastErrorText()));
}

Result<Reply> dumpHeap(Thread& thread, const Arguments& arguments) {
  const auto& [path, which, compression] = arguments;
  if (path.empty()) return Reply::failure("dumpheap needs the name of a file");
  if (!compression.empty() && !path.ends_with(".gz"))
    return Reply::failure("for a compressed dump, give the file a name that ends in .gz");
  if (Problem problem = collectIfAsked(thread, which)) return Reply::failure(problem.text());
  const StoppedHeap stopped(thread);
  return writeHprof(path) ? Reply{fmt::format("Heap dump file created: {}\n", path)} : cannotWrite(path);
}

Result<Reply> inspectHeap(Thread& thread, const Arguments& arguments) {
  const std::string& path = arguments[1];
  if (Problem problem = collectIfAsked(thread, arguments[0])) return Reply::failure(problem.text());
  std::string histogram = formatClassHistogram(thread);
  // Older tools send a number of threads in the place of the file.
  if (path.find_first_not_of("0123456789") == std::string::npos) return Reply{std::move(histogram)};
  port::DumpFile file(path);
  file.append(histogram);
  return file.isGood() ? Reply{fmt::format("Heap inspection file created: {}\n", path)} : cannotWrite(path);
}

// The client of JDK 25 asks this first, and then speaks the version that it is told.
Result<Reply> tellVersion(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return Reply{std::string(kProtocolVersion)};
}

struct Command {
  std::string_view name;
  Result<Reply> (*run)(Thread& thread, const Arguments& arguments);
  Suspension suspension = Suspension::Obeyed;  // only a command that calls no Java code may ignore it
};

constexpr Command kCommands[] = {
    {"agentProperties", listProperties<known::VMSupport::serializeAgentProperties>},
    {"datadump", actAsOnQuitSignal, Suspension::Ignored},
    {"dumpheap", dumpHeap, Suspension::Ignored},
    {"getversion", tellVersion, Suspension::Ignored},
    {"inspectheap", inspectHeap, Suspension::Ignored},
    {"load", loadAgent},
    {"properties", listProperties<known::VMSupport::serializeProperties>},
    {"threaddump", dumpThreads, Suspension::Ignored},
};

Reply refuseUnknown(const std::string& name) {
  std::string names;
  for (const Command& command : kCommands) names.append(names.empty() ? "" : ", ").append(command.name);
  return Reply::failure(fmt::format("This VM has no attach command '{}'. It has {}.", name, names));
}

}  // namespace

Reply execute(Thread& thread, const Request& request) {
  const Command* command = std::ranges::find(kCommands, request.command, &Command::name);
  if (command == std::end(kCommands)) return refuseUnknown(request.command);
  const SuspensionScope suspension(thread, command->suspension);
  const HandleScope scope(thread);
  Result<Reply> reply = command->run(thread, request.arguments);
  return reply.failed() ? Reply::failure(describeThrowable(thread.takeException())) : reply.value();
}

}  // namespace vm::attach
