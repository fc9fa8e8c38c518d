// The functions with which an agent listens for events and starts traces.
#include <fmt/core.h>

#include <algorithm>

#include "hooks/channel.h"
#include "hooks/event_types.h"
#include "port/file.h"
#include "port/memory.h"
#include "vm/agent/functions.h"
#include "vm/runtime/allocation_sampler.h"
#include "vm/trace/tracer.h"

namespace vm::agent {
namespace {

constinit thread_local int listenerDepth = 0;

class AgentListener final : public hooks::Listener {
 public:
  AgentListener(const Agent& agent, VitrineListener function, void* data, hooks::AgentId id, hooks::CallSite site)
      : Listener({{reinterpret_cast<const void*>(function), data}, id, site}),
        agent_(agent),
        function_(function),
        data_(data) {}

  // The agent's function really takes a pointer to its own event type. The sanitizer would report the call through the
  // generic type.
  [[gnu::no_sanitize("undefined")]] void call(void* event) override {
    if (agent_.isUnloaded) return;
    ++listenerDepth;
    function_(event, data_);
    --listenerDepth;
  }

 private:
  const Agent& agent_;
  VitrineListener function_;
  void* data_;
};

hooks::Channel* channelOf(const char* event) {
  const hooks::EventType* type = event != nullptr ? hooks::findEventType(event) : nullptr;
  return type != nullptr ? type->channel : nullptr;
}

// Runs `action` on the channel of the named event. `action` returns whether it succeeded.
template <typename Action>
VitrineStatus withChannel(const char* event, Action action) {
  hooks::Channel* channel = channelOf(event);
  if (channel == nullptr) return VITRINE_ILLEGAL_ARGUMENT;
  return action(*channel) ? VITRINE_OK : VITRINE_NOT_AVAILABLE;
}

VitrineStatus listen(const VitrineVm* vm, const char* event, VitrineListener listener, void* data, uint32_t agentId,
                     const char* file, int32_t line) {
  if (listener == nullptr) return VITRINE_ILLEGAL_ARGUMENT;
  port::MemoryScope memory(port::MemoryCategory::Tools);
  return withChannel(event, [&](hooks::Channel& channel) {
    return channel.add(new AgentListener(Agent::of(vm), listener, data, std::max(agentId, VITRINE_FIRST_AGENT),
                                         {file != nullptr ? file : "", line}));
  });
}

VitrineStatus unlisten(const VitrineVm* /*vm*/, const char* event, VitrineListener listener, void* data,
                       bool isCounted) {
  return withChannel(event, [&](hooks::Channel& channel) {
    channel.remove({reinterpret_cast<const void*>(listener), data},
                   isCounted ? hooks::Removal::Counted : hooks::Removal::AtOnce);
    return true;
  });
}

VitrineStatus listenerTimes(const VitrineVm* /*vm*/, const char* event, VitrineListenerTime* times, size_t capacity,
                            size_t* count) {
  Output output(times, capacity, count);
  if (!output.isValid()) return VITRINE_ILLEGAL_ARGUMENT;
  return withChannel(event, [&](const hooks::Channel& channel) {
    for (const auto& [registration, calls, nanos, longestNanos] : channel.times())
      output.add({registration.site.file, registration.site.line, registration.agent, calls, nanos, longestNanos});
    return true;
  });
}

// A status code cannot say what is wrong with the options, so the problem is also printed.
VitrineStatus startTrace(const VitrineVm* /*vm*/, const char* options) {
  if (options == nullptr) return VITRINE_ILLEGAL_ARGUMENT;
  OrProblem<trace::Settings> settings = trace::parseSettings(options);
  const Problem problem = settings.failed() ? settings.problem() : trace::start(std::move(*settings)).problem();
  if (!problem) return VITRINE_OK;
  port::warn(fmt::format("an agent's trace '{}' did not start: {}", options, problem.text()));
  return settings.failed() ? VITRINE_ILLEGAL_ARGUMENT : VITRINE_NOT_AVAILABLE;
}

}  // namespace

bool isInListener() { return listenerDepth > 0; }

void addEventFunctions(VitrineVm& table) {
  table.listen = listen;
  table.unlisten = unlisten;
  table.reserve = [](const VitrineVm*, const char* event) {
    return withChannel(event, [](hooks::Channel& channel) { return channel.reserve(); });
  };
  table.unreserve = [](const VitrineVm*, const char* event) {
    return withChannel(event, [](hooks::Channel& channel) { return channel.unreserve(), true; });
  };
  table.isEnabled = [](const VitrineVm*, const char* event) {
    return withChannel(event, [](hooks::Channel& channel) { return channel.isEnabled(); }) == VITRINE_OK;
  };
  table.listenerTimes = listenerTimes;
  table.setAllocationInterval = [](const VitrineVm*, uint64_t bytes) {
    return setAllocationInterval(bytes), VITRINE_OK;
  };
  table.startTrace = startTrace;
}

}  // namespace vm::agent
