#include "vm/jvmti/agent_libraries.h"

#include <fmt/core.h>

#include <algorithm>

#include "options/option.h"
#include "port/file.h"
#include "port/library.h"
#include "vm/jni/environment.h"
#include "vm/jni/native_linking.h"
#include "vm/jvmti/environment.h"
#include "vm/jvmti/post.h"
#include "vm/known/known.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"

namespace vm::jvmti {
namespace {

constexpr std::string_view kInstrument = "instrument";

struct Requests {
  std::vector<AgentRequest> agents;
};

Problem addRequest(Requests& requests, std::string_view text, char separator, AgentRequest request) {
  request.hasOptions = text.find(separator) != std::string_view::npos;
  request.library = takeUntil(text, separator);
  request.options = text;
  if (request.library.empty()) return fmt::format("it needs the {} of a library", request.isPath ? "path" : "name");
  requests.agents.push_back(std::move(request));
  return {};
}

Problem addByName(Requests& requests, std::string_view text) { return addRequest(requests, text, '=', {}); }
Problem addByPath(Requests& requests, std::string_view text) {
  return addRequest(requests, text, '=', {.isPath = true});
}
Problem addXrun(Requests& requests, std::string_view text) { return addRequest(requests, text, ':', {.isXrun = true}); }
Problem addJavaAgent(Requests& requests, std::string_view text) {
  return addByName(requests, fmt::format("{}={}", kInstrument, text));
}

using options::handler;
using enum options::Topic;

VM_OPTION options::Declaration kOptions[] = {
    {Standard,
     "-javaagent:<JAR[=OPTIONS]>",
     handler<addJavaAgent>,
     "load a Java agent",
     {.notes = "See [agents and debuggers](tools.md)"}},
    {Standard, "-agentlib:<NAME[=OPTIONS]>", handler<addByName>, "load a JVMTI agent, such as the debugger's jdwp"},
    {Standard, "-agentpath:<PATH[=OPTIONS]>", handler<addByPath>, "load a JVMTI agent from this file"},
    {Compatibility, "-Xrun<NAME[:OPTIONS]>", handler<addXrun>, "as -agentlib"},
};

using Start = jint (*)(JavaVM* vm, char* options, void* reserved);

// An agent may keep its options, and its code may be running until the process ends, so an Agent that has
// started is never freed.
struct Agent {
  AgentRequest request;
  port::LibraryHandle library;
  Start oldStyleStart = nullptr;
  std::atomic<Agent*> next = nullptr;

  [[nodiscard]] Start entry(const char* name) const { return reinterpret_cast<Start>(port::findSymbol(library, name)); }
  jint run(Start start) { return start(jni::javaVm(), request.hasOptions ? request.options.data() : nullptr, nullptr); }
};

constinit std::atomic<Agent*> firstAgent = nullptr;

void addToList(Agent& agent) {
  std::atomic<Agent*>* end = &firstAgent;
  for (Agent* found = nullptr; !end->compare_exchange_strong(found, &agent); found = nullptr) end = &found->next;
}

OrProblem<Agent*> open(const AgentRequest& request) {
  std::string file = request.isPath ? request.library : fmt::format("lib{}.so", request.library);
  if (const std::string inJdk = process.jdkHome + "/lib/" + file; !request.isPath && port::fileExists(inJdk))
    file = inJdk;
  const OrProblem<port::LibraryHandle> library = port::openLibrary(file.c_str());
  if (library.failed())
    return Problem(fmt::format("Could not find agent library {}: {}", request.library, library.problem().text()));
  return new Agent{request, *library};
}

Problem missingEntry(const AgentRequest& request, std::string_view name) {
  return fmt::format("Could not find {} function in the agent library: {}", name, request.library);
}

Problem load(const AgentRequest& request) {
  const OrProblem<Agent*> opened = open(request);
  if (opened.failed()) return opened.problem();
  Agent& agent = **opened;
  addAgentLibrary(agent.library);
  if (request.isXrun) agent.oldStyleStart = agent.entry("JVM_OnLoad");
  if (agent.oldStyleStart == nullptr) {
    const Start start = agent.entry("Agent_OnLoad");
    if (start == nullptr) return missingEntry(request, "Agent_OnLoad");
    if (agent.run(start) != JNI_OK) return "agent library failed to init: " + request.library;
  }
  addToList(agent);
  return {};
}

const Environment* newestEnvironment() {
  const Environment* newest = nullptr;
  forEachEnvironment([&](const Environment& env) { newest = &env; });
  return newest;
}

// The module is not among those of the boot layer if the program is a module that does not require it.
Result<> loadInstrumentModule(Thread& thread) {
  HandleScope scope(thread);
  return known::Modules::loadModule.call(thread, scope.hold(TRY(newString(thread, "java.instrument"))));
}

}  // namespace

bool hasJavaAgent(const options::Values& values) {
  auto isJavaAgent = [](const AgentRequest& request) { return request.library == kInstrument; };
  return std::ranges::any_of(values.get<Requests>().agents, isJavaAgent);
}

Problem loadRequestedAgents(const options::Values& values) {
  jni::serveToolInterface(makeEnvironment);
  for (const AgentRequest& request : values.get<Requests>().agents) {
    if (Problem problem = load(request)) return problem;
  }
  return {};
}

OrProblem<int> attachAgent(Thread& thread, const AgentRequest& request) {
  if (currentStage() != Stage::Live) return Problem("Dynamic agent loading is only permitted in the live phase");
  if (request.library == kInstrument && loadInstrumentModule(thread).failed())
    return Problem(describeThrowable(thread.takeException()));
  const AgentScope scope(thread);
  const SafeRegion inAgent(thread);
  const OrProblem<Agent*> opened = open(request);
  if (opened.failed()) return opened.problem();
  Agent& agent = **opened;
  const Start start = agent.entry("Agent_OnAttach");
  const Environment* newestBefore = newestEnvironment();
  const int status = start == nullptr ? JNI_ERR : agent.run(start);
  if (status == JNI_OK) addToList(agent);
  // The library of an agent that has failed is unloaded, so that a corrected one can be loaded from the same path. It
  // stays if the agent has left an environment behind, whose callbacks would point into it.
  if (status == JNI_OK || newestEnvironment() != newestBefore) {
    addAgentLibrary(agent.library);
  } else {
    port::closeLibrary(agent.library);
    delete &agent;
  }
  if (start == nullptr) return missingEntry(request, "Agent_OnAttach");
  return status;
}

void startOldStyleAgents(Thread& thread) {
  for (Agent* agent = firstAgent; agent != nullptr; agent = agent->next) {
    if (agent->oldStyleStart == nullptr) continue;
    const AgentScope scope(thread);
    const SafeRegion inAgent(thread);
    if (agent->run(agent->oldStyleStart) == JNI_OK) continue;
    port::writeError(fmt::format("error: -Xrun library failed to init: {}\n", agent->request.library));
    const RunningRegion halting(thread);
    haltVm(1);
  }
}

void unloadAgents(Thread& thread) {
  for (Agent* agent = firstAgent; agent != nullptr; agent = agent->next) {
    const auto unload = reinterpret_cast<void (*)(JavaVM*)>(port::findSymbol(agent->library, "Agent_OnUnload"));
    if (unload == nullptr) continue;
    const AgentScope scope(thread);
    const SafeRegion inAgent(thread);
    unload(jni::javaVm());
  }
}

}  // namespace vm::jvmti
