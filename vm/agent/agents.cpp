#include "vm/agent/agents.h"

#include <fmt/core.h>

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "options/option.h"
#include "port/file.h"
#include "port/library.h"
#include "port/memory.h"
#include "vm/agent/functions.h"
#include "vm/model/thread.h"
#include "vm/support/text.h"

namespace vm::agent {
namespace {

VM_OPTION options::Option<Words> kAgents{options::Topic::Diagnosis,
                                         "-Xagent:<PATH[=OPTIONS]>",
                                         "load an agent that is written against vitrine/agent.h",
                                         {.notes = "See [hooks and agents](hooks.md)"}};

constexpr const char* kLoadName = "vitrineAgentLoad";
constexpr const char* kUnloadName = "vitrineAgentUnload";
constexpr const char* kVersionName = "vitrineAgentVersion";

using Load = VitrineStatus (*)(const VitrineVm*, const char* options);
using Unload = void (*)(const VitrineVm*);

// Turns dir/name into dir/libname.so, unless the path already ends in .so or only the path as given exists. If the
// result is not a file and names no folder, the system's dynamic loader searches for it.
std::string libraryPathOf(const std::string& path) {
  size_t nameStart = path.rfind('/') + 1;
  std::string decorated = fmt::format("{}lib{}.so", path.substr(0, nameStart), path.substr(nameStart));
  bool isAsGiven = path.ends_with(".so") || (port::fileExists(path) && !port::fileExists(decorated));
  const std::string& chosen = isAsGiven ? path : decorated;
  return port::realPath(chosen).value_or(chosen);
}

Problem checkVersion(port::LibraryHandle library) {
  const auto* version = static_cast<const uint32_t*>(port::findSymbol(library, kVersionName));
  if (version == nullptr) return fmt::format("it does not export {}: build it with vitrine/agent.h", kVersionName);
  if (*version >= 1 && *version <= VITRINE_AGENT_VERSION) return {};
  return fmt::format("it is built for version {} of vitrine/agent.h, and this VM has version {}", *version,
                     VITRINE_AGENT_VERSION);
}

Agent& newAgent() {
  [[maybe_unused]] static const bool kHasStarted = (startDictionary(), startThreadList(), true);
  Agent& agent = *new Agent{};
  agent.version = VITRINE_AGENT_VERSION;
  agent.agentId = hooks::allocateAgentId();
  for (auto addFunctions : {addEventFunctions, addThreadFunctions, addSystemFunctions, addDictionaryFunctions})
    addFunctions(agent);
  return agent;
}

// The library stays mapped, because other threads may still be running its code.
void unload(Agent& agent, Unload function) {
  agent.isUnloaded = true;
  // The agent may wait for one of its own threads that is stopping the world. This thread must be Safe meanwhile, or
  // the two would deadlock.
  std::optional<SafeRegion> safe;
  if (Thread* thread = Thread::currentOrNull()) safe.emplace(*thread);
  function(&agent);
}

Problem load(std::string_view request) {
  port::MemoryScope memory(port::MemoryCategory::Tools);
  std::string path(takeUntil(request, '='));
  if (path.empty()) return "it needs the path of a library";
  const OrProblem<port::LibraryHandle> opened = port::openLibrary(libraryPathOf(path).c_str());
  if (opened.failed()) return "cannot load the agent: " + opened.problem().text();
  port::LibraryHandle library = *opened;
  for (const char* name : {kLoadName, kUnloadName}) {
    if (port::findSymbol(library, name) == nullptr) return fmt::format("the library has no function {}", name);
  }
  if (Problem problem = checkVersion(library)) return problem;

  Agent& agent = newAgent();
  agent.options = request;
  VitrineStatus status = reinterpret_cast<Load>(port::findSymbol(library, kLoadName))(&agent, agent.options.c_str());
  if (status != VITRINE_OK) {
    agent.isUnloaded = true;
    return fmt::format("the agent refused to start: {} returned {}", kLoadName, static_cast<int>(status));
  }
  // VmExiting calls kFirstAgent's listeners last, so the agent's own listeners run before it is unloaded.
  auto function = reinterpret_cast<Unload>(port::findSymbol(library, kUnloadName));
  hooks::Hooks::on<hooks::VmExiting>([&agent, function](const auto&) { unload(agent, function); }, hooks::kFirstAgent)
      .keepForever();
  return {};
}

}  // namespace

bool isAnyRequested(const options::Values& values) { return !values[kAgents].empty(); }

Problem loadRequested(const options::Values& values) {
  for (const std::string& request : values[kAgents]) {
    if (Problem problem = load(request)) return fmt::format("-Xagent:{}: {}", request, problem.text());
  }
  return {};
}

}  // namespace vm::agent
