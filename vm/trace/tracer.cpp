#include "vm/trace/tracer.h"

#include <algorithm>
#include <list>
#include <memory>

#include "hooks/hook_events.h"
#include "hooks/hooks.h"
#include "hooks/method_events.h"
#include "hooks/process_events.h"
#include "hooks/thread_events.h"
#include "port/file.h"
#include "port/memory.h"
#include "vm/model/class.h"
#include "vm/support/text.h"
#include "vm/trace/chrome_trace.h"
#include "vm/trace/ring.h"

namespace vm::trace {
namespace {

using hooks::Hooks;

bool isAboutCalls(const hooks::EventType* type) {
  return type->channel == &Hooks::channel<hooks::MethodEntered> ||
         type->channel == &Hooks::channel<hooks::MethodExited>;
}

// An event of the topic "process" may fire only once, and is disabled afterwards. That is no reason to refuse a trace.
bool isDisabled(const hooks::EventType& type) {
  return !type.channel->isEnabled() && type.topic != std::string_view("process");
}

}  // namespace

// Its listeners own it, and a channel frees a removed listener only when no thread is calling it.
class Tracer {
 public:
  explicit Tracer(Settings settings) : settings_(std::move(settings)) {}

  Problem openFiles() {
    for (const std::string& path : {settings_.printPath.value_or(""), settings_.chromePath}) {
      if (path.empty()) continue;
      std::optional<port::OutputFile> file = port::OutputFile::create(path, port::FileUse::Log);
      if (!file) return fmt::format("cannot write {}: {}", path, port::lastErrorText());
      if (path == settings_.chromePath) {
        chrome_.emplace(std::move(*file), path);
      } else {
        printed_.emplace(std::move(*file), path);
      }
    }
    return {};
  }

  void listen(const std::shared_ptr<Tracer>& self) {
    static const bool kKnowsNames = Hooks::add<hooks::ThreadStarted>(
        [](auto& event, void*) { nameThisThread(event.name); }, nullptr, hooks::kFirstAgent);
    static_cast<void>(kKnowsNames);
    if (std::any_of(settings_.events.begin(), settings_.events.end(), isAboutCalls)) {
      Hooks::on<hooks::MethodConsidered>([self](auto& event) { event.isWatched |= self->selects(*event.method); },
                                         agent_)
          .keepForever();
    }
    for (const hooks::EventType* type : settings_.events)
      subscriptions_.emplace_back(*type->channel, new EventListener(self, *type));
    // VmExiting calls kFirstAgent's listeners last, so the files close after the exit has been recorded.
    subscriptions_.emplace_back(Hooks::channel<hooks::VmExiting>, new ExitListener(self));
  }

  void stop() {
    subscriptions_.clear();
    closeFiles();
  }

 private:
  class EventListener final : public hooks::Listener {
   public:
    EventListener(const std::shared_ptr<Tracer>& tracer, const hooks::EventType& type)
        : Listener({{}, tracer->agent_, hooks::CallSite::here()}), tracer_(tracer), type_(type) {}
    void call(void* event) override { tracer_->record(type_, event); }

   private:
    std::shared_ptr<Tracer> tracer_;
    const hooks::EventType& type_;
  };

  class ExitListener final : public hooks::Listener {
   public:
    explicit ExitListener(std::shared_ptr<Tracer> tracer)
        : Listener({{}, hooks::kFirstAgent, hooks::CallSite::here()}), tracer_(std::move(tracer)) {}
    void call(void* /*event*/) override { tracer_->closeFiles(); }

   private:
    std::shared_ptr<Tracer> tracer_;
  };

  [[nodiscard]] bool selects(const Method& method) const {
    if (settings_.methodPatterns.empty()) return true;
    std::string name = method.holder->externalName().append(".").append(method.name->text());
    return std::any_of(settings_.methodPatterns.begin(), settings_.methodPatterns.end(),
                       [&](const std::string& pattern) { return matchesPattern(pattern, name); });
  }

  void record(const hooks::EventType& type, const void* event) {
    static_assert(offsetof(hooks::MethodEntered, method) == offsetof(hooks::MethodExited, method));
    port::MemoryScope memory(port::MemoryCategory::Tools);
    if (isAboutCalls(&type) && !selects(*static_cast<const hooks::MethodEntered*>(event)->method)) return;
    Record record(type, event);
    if (chrome_) chrome_->add(record);
    if (settings_.ringBytes != 0) appendToRing(record.line(), settings_.ringBytes);
    if (printed_) {
      printed_->append(record.line());
    } else if (settings_.printPath) {
      port::writeError(record.line());
    }
    if (Hooks::isHooked<hooks::TraceRecorded>())
      Hooks::fire(hooks::TraceRecorded{record.uptimeNanos, record.osThread, type.name, record.fieldsText().c_str()});
  }

  void closeFiles() {
    if (chrome_) chrome_->close();
    if (printed_) printed_->close();
  }

  const Settings settings_;
  const hooks::AgentId agent_ = hooks::allocateAgentId();
  std::optional<TraceFile> printed_;
  std::optional<ChromeTrace> chrome_;
  std::list<hooks::Subscription> subscriptions_;
};

OrProblem<std::shared_ptr<Tracer>> start(Settings settings) {
  port::MemoryScope memory(port::MemoryCategory::Tools);
  if (!settings.chromePath.empty() && settings.printPath == settings.chromePath)
    return Problem("print and chrome need a file each");
  for (const hooks::EventType* type : settings.events) {
    if (isDisabled(*type)) return Problem(fmt::format("the event {} is disabled", type->name));
  }
  auto tracer = std::make_shared<Tracer>(std::move(settings));
  if (Problem problem = tracer->openFiles()) return problem;
  tracer->listen(tracer);
  return tracer;
}

void stop(Tracer& tracer) { tracer.stop(); }

// Methods are chosen for their events as their classes load.
bool needsListenerFromStart(const hooks::EventType& type) { return isAboutCalls(&type) || isDisabled(type); }

}  // namespace vm::trace
