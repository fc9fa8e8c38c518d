// The commands JVMTI.*.
#include "vm/commands/standard/agent_commands.h"

#include <fmt/format.h>

#include <set>

#include "port/file.h"
#include "port/sync.h"
#include "vm/jvmti/life_cycle.h"
#include "vm/runtime/process.h"

namespace vm::commands {
namespace {

constexpr std::string_view kJavaAgentLibrary = "instrument";

bool isFirstLoadOf(const std::string& library) {
  static constinit port::Mutex lock{port::LockRank::ToolTables};
  static auto& loaded = *new std::set<std::string>;
  const port::LockGuard guard(lock);
  return loaded.insert(library).second;
}

// JEP 451 added the warning. The library that runs Java agents prints its own, which names the agent's JAR file.
void warnOfNativeAgent(const std::string& library) {
  if (!kSince21.hasRunning() || !process.warnsOfDynamicAgents || library == kJavaAgentLibrary) return;
  if (!isFirstLoadOf(library)) return;
  port::writeError(
      fmt::format("WARNING: A JVM TI agent has been loaded dynamically ({})\n"
                  "WARNING: Start the VM with -XX:+EnableDynamicAgentLoading to allow that without this warning\n",
                  library));
}

constexpr Parameter kLibrary{"library path",
                             Type::Text,
                             "The absolute path of a JVMTI library, or of a Java agent's JAR file",
                             {.isPositional = true, .isMandatory = true}};
constexpr Parameter kOptions{"agent option", Type::Text, "The text that the agent gets", {.isPositional = true}};
constexpr const Parameter* kLoadParameters[] = {&kLibrary, &kOptions};

Result<Answer> load(Thread& thread, const Arguments& arguments) {
  const std::string path = arguments.text(kLibrary);
  const std::string options = arguments.text(kOptions);
  const bool isJavaAgent = path.ends_with(".jar") || path.find(".jar=") != std::string::npos;
  if (!isJavaAgent) return loadAgent(thread, {path, true, options, arguments.has(kOptions)});
  return loadAgent(thread,
                   {std::string(kJavaAgentLibrary), false, options.empty() ? path : path + "=" + options, true});
}

Result<Answer> requestDataDump(Thread& thread, const Arguments& /*arguments*/) {
  jvmti::requestDataDump(thread);
  return Answer{};
}

// clang-format off
VM_COMMAND Command kCommands[] = {
    {"JVMTI.agent_load", "Load a JVMTI or Java agent.", load,
     {.parameters = kLoadParameters, .permission = Permission::Control}},
    {"JVMTI.data_dump", "Send the event DataDumpRequest to the JVMTI agents.", requestDataDump,
     {.impact = "High: Depends on the agents."}},
};
// clang-format on

}  // namespace

Answer loadAgent(Thread& thread, const jvmti::AgentRequest& request) {
  if (!process.allowsDynamicAgents) {
    return Answer::refusal(
        "Dynamic agent loading is not enabled. Start the target VM with -XX:+EnableDynamicAgentLoading.");
  }
  if (request.library.empty()) return Answer::refusal("load needs the name of a library");
  const OrProblem<int> code = jvmti::attachAgent(thread, request);
  if (code.failed())
    return Answer::refusal(fmt::format("{} was not loaded.\n{}", request.library, code.problem().text()));
  warnOfNativeAgent(request.library);
  return {fmt::format("return code: {}\n", *code)};
}

}  // namespace vm::commands
