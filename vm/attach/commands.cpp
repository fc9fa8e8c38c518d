// Most requests are older spellings of a diagnostic command, and are passed on to it.
#include "vm/attach/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "port/core_file.h"
#include "port/file.h"
#include "vm/commands/registry.h"
#include "vm/commands/standard/agent_commands.h"
#include "vm/commands/standard/java_answers.h"
#include "vm/flags/flags.h"
#include "vm/jdk/threads/signals.h"
#include "vm/known/known.h"
#include "vm/runtime/exceptions.h"
#include "vm/threads/suspension_scope.h"

namespace vm::attach {
namespace {

using commands::Answer;
using commands::Source;
using commands::Word;
using Arguments = decltype(Request::arguments);

Result<Answer> runDiagnosticCommand(Thread& thread, const Arguments& arguments) {
  return commands::execute(thread, arguments[0], Source::Attach);
}

Result<Answer> loadAgent(Thread& thread, const Arguments& arguments) {
  const auto& [library, isPath, options] = arguments;
  return commands::loadAgent(thread, {library, isPath == "true", options, true});
}

template <const KnownMethod& Serialize>
Result<Answer> listProperties(Thread& thread, const Arguments& /*arguments*/) {
  return commands::answerFrom(thread, Serialize);
}

Result<Answer> dumpThreads(Thread& thread, const Arguments& arguments) {
  return commands::execute(thread, "Thread.print " + arguments[0], Source::Attach);
}

Result<Answer> actAsOnQuitSignal(Thread& thread, const Arguments& /*arguments*/) {
  answerQuitSignal(thread);
  return Answer{};
}

// `which` is how jmap says whether the dead objects count.
Result<Answer> runOnHeap(Thread& thread, const char* command, const std::string& which, std::vector<Word> words) {
  if (which != "-all" && which != "-live" && !which.empty())
    return Answer::refusal(fmt::format("expected -live or -all, but got '{}'", which));
  if (which == "-all") words.push_back({which});
  return commands::execute(thread, command, words, Source::Attach);
}

Result<Answer> dumpHeap(Thread& thread, const Arguments& arguments) {
  const auto& [path, which, compression] = arguments;
  if (path.empty()) return Answer::refusal("dumpheap needs the name of a file");
  std::vector<Word> words{Word::file("filename", path)};
  if (!compression.empty()) words.push_back(Word::option("-gz", compression));
  return runOnHeap(thread, "GC.heap_dump", which, words);
}

Result<Answer> inspectHeap(Thread& thread, const Arguments& arguments) {
  const std::string& path = arguments[1];
  Answer histogram = TRY(runOnHeap(thread, "GC.class_histogram", arguments[0], {}));
  // Older tools send a number of threads in the place of the file.
  if (histogram.isRefusal || path.find_first_not_of("0123456789") == std::string::npos) return histogram;
  port::DumpFile file(path);
  file.append(histogram.text);
  if (file.isGood()) return Answer{fmt::format("Heap inspection file created: {}\n", path)};
  return Answer::refusal(fmt::format("cannot write {}: {}", path, port::lastErrorText()));
}

// Scripts ask this to learn whether a VM has a flag, so an unknown name is an answer and no failure.
Result<Answer> printFlag(Thread& /*thread*/, const Arguments& arguments) {
  const std::optional<flags::Flag> flag = flags::find(arguments[0]);
  return Answer{flag ? flag->asOption() + "\n" : fmt::format("no such flag '{}'\n", arguments[0])};
}

Result<Answer> setFlag(Thread& thread, const Arguments& arguments) {
  return commands::execute(thread, "VM.set_flag",
                           {Word::option("flag name", arguments[0]), Word::option("string value", arguments[1])},
                           Source::Attach);
}

// The client of JDK 25 asks this first, and then speaks the version that it is told.
Result<Answer> tellVersion(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return Answer{std::string(kProtocolVersion)};
}

struct Command {
  std::string_view name;
  Result<Answer> (*run)(Thread& thread, const Arguments& arguments);
  Suspension suspension = Suspension::Obeyed;  // only a command that calls no Java code may ignore it
};

constexpr Command kCommands[] = {
    {"agentProperties", listProperties<known::VMSupport::serializeAgentProperties>},
    {"datadump", actAsOnQuitSignal, Suspension::Ignored},
    {"dumpheap", dumpHeap, Suspension::Ignored},
    {"getversion", tellVersion, Suspension::Ignored},
    {"inspectheap", inspectHeap, Suspension::Ignored},
    {"jcmd", runDiagnosticCommand, Suspension::Ignored},  // each diagnostic command makes its own choice
    {"load", loadAgent},
    {"printflag", printFlag, Suspension::Ignored},
    {"properties", listProperties<known::VMSupport::serializeProperties>},
    {"setflag", setFlag, Suspension::Ignored},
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
  Result<Answer> result = command->run(thread, request.arguments);
  if (result.failed()) return Reply::failure(describeThrowable(thread.takeException()));
  Answer answer = result.value();
  return answer.isRefusal ? Reply::failure(answer.text) : Reply{std::move(answer.text)};
}

}  // namespace vm::attach
