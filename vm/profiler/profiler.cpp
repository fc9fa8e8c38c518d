#include "vm/profiler/profiler.h"

#include <fmt/core.h>

#include <atomic>
#include <memory>

#include "hooks/class_events.h"
#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "options/parsing.h"
#include "port/file.h"
#include "port/memory.h"
#include "port/output_file.h"
#include "port/sampler.h"
#include "port/thread.h"
#include "port/virtual_memory.h"
#include "vm/collector/collector_thread.h"
#include "vm/linking/method_handles.h"
#include "vm/model/class_versions.h"
#include "vm/model/loader.h"
#include "vm/model/thread.h"
#include "vm/profiler/report.h"

namespace vm {
namespace profiler {
namespace {

using hooks::Hooks;

constexpr int64_t kPeriodMicros = 4000;
constexpr size_t kTreeBytes = sizeof(CallTree::Node) * CallTree::kMostNodes;

constinit thread_local bool isCollecting = false;

struct StacksFile {
  std::string path;
  port::OutputFile file;
};

class Profiler {
 public:
  explicit Profiler(void* memory)
      : memory_(memory),
        tree_(memory),
        report_(tree_),
        subscriptions_{
            Hooks::on<hooks::PauseStarted>([](const auto&) { isCollecting = true; }),
            Hooks::on<hooks::PauseEnded>([](const auto&) { isCollecting = false; }),
            Hooks::on<hooks::ClassUnloaded>([this](const auto& event) { report_.nameFramesOf(*event.type); }),
            Hooks::on<VersionUnloaded>([this](const auto& event) { report_.nameFramesOf(*event.version); }),
        } {}
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler() { port::release(memory_, kTreeBytes); }

  // Runs in a signal handler, so it must not take a lock or allocate.
  void sample(port::SignalContext& context) {
    Sample sample;
    const Thread* thread = Thread::currentOrNull();
    const char* internalName = thread == nullptr ? nullptr : thread->identity.internalName;
    const std::string_view name = internalName == nullptr ? "" : internalName;
    if (thread == nullptr) {
      // The collector's helpers work between pauses too. They charge all their memory to it, which tells them apart.
      sample.work = port::MemoryScope::current() == port::MemoryCategory::Collector ? Work::Collector : Work::Other;
    } else if (isCollectorThread()) {
      sample.work = Work::Collector;
    } else if (name == "Compiler") {
      sample.work = Work::Compiler;
    } else {
      takeSample(*thread, thread->identity.nativeStack, context, sample);
    }
    if (isCollecting) sample.work = Work::Collector;
    tree_.add(sample);
  }

  // Call it once no more samples come. The report then needs no class, so collections may go on while it is written.
  const Report& finish() {
    // The listeners run only while the world is stopped, so none is running now.
    const port::NoSafepointScope noUnloading;
    for (hooks::Subscription& subscription : subscriptions_) subscription.cancel();
    forEachClass([&](const Class& type) { report_.nameFramesOf(type); });
    forEachLoader([&](const Loader& loader) {
      if (loader.classVersion != nullptr) report_.nameFramesOf(*loader.classVersion);
    });
    forEachLinker([&](const Method& method) { report_.nameFramesOf(method); });
    return report_;
  }

  std::optional<StacksFile> stacksFile;

 private:
  void* memory_;
  CallTree tree_;
  Report report_;
  hooks::Subscription subscriptions_[4];
};

// Set from the start of a start to the end of a stop, so that neither overlaps another.
constinit std::atomic<bool> isBusy = false;
constinit std::atomic<Profiler*> theProfiler = nullptr;
// A profiler is destroyed only when no signal handler may be using it.
constinit std::atomic<int> runningHandlers = 0;

void onTimer(port::SignalContext& context) {
  ++runningHandlers;
  if (Profiler* profiler = theProfiler) profiler->sample(context);
  --runningHandlers;
}

// A file may be a pipe that nobody reads yet, and a long report takes seconds. Neither may hold up a collection.
std::optional<SafeRegion> letWorldStop() {
  Thread* thread = Thread::currentOrNull();
  if (thread == nullptr || thread->safepoint.state == ThreadState::Safe) return std::nullopt;
  return std::optional<SafeRegion>(std::in_place, *thread);
}

OrProblem<std::optional<StacksFile>> openStacksFile(const std::string& path) {
  if (path.empty()) return std::optional<StacksFile>();
  const std::optional<SafeRegion> opening = letWorldStop();
  std::optional<port::OutputFile> file = port::OutputFile::create(path, port::FileUse::Log);
  if (!file) return Problem(fmt::format("cannot write '{}': {}", path, port::lastErrorText()));
  return std::optional(StacksFile{path, std::move(*file)});
}

void reportAtExit(hooks::VmExiting& /*event*/, void* /*data*/) {
  if (const std::optional<Outcome> outcome = stop()) {
    port::writeError(outcome->summary);
    if (outcome->problem) port::writeError(fmt::format("error: -Xprof: {}\n", outcome->problem.text()));
  }
}

Problem startAlone(const std::string& stacksPath) {
  const port::MemoryScope category(port::MemoryCategory::Tools);
  OrProblem<std::optional<StacksFile>> file = openStacksFile(stacksPath);
  if (file.failed()) return file.problem();
  void* memory = port::reserve(kTreeBytes, port::Access::ReadWrite);
  if (memory == nullptr) return "there is no memory for samples: " + port::lastErrorText();
  auto profiler = std::make_unique<Profiler>(memory);
  profiler->stacksFile = std::move(*file);
  if (!port::startSampling(kPeriodMicros, onTimer)) return "cannot start the timer: " + port::lastErrorText();
  Hooks::add(reportAtExit, nullptr);
  theProfiler = profiler.release();
  return {};
}

}  // namespace

Problem start(const std::string& stacksPath) {
  if (isBusy.exchange(true)) return "the profiler is already running";
  Problem problem = startAlone(stacksPath);
  if (problem) isBusy = false;
  return problem;
}

std::optional<Outcome> stop() {
  std::unique_ptr<Profiler> profiler(theProfiler.exchange(nullptr));
  if (profiler == nullptr) return std::nullopt;
  port::stopSampling();
  while (runningHandlers != 0) port::yieldProcessor();
  const Report& report = profiler->finish();
  const std::optional<SafeRegion> reporting = letWorldStop();
  Outcome outcome{report.summary()};
  if (const std::optional<StacksFile>& stacks = profiler->stacksFile;
      stacks && !report.writeCollapsedStacks(stacks->file))
    outcome.problem = fmt::format("cannot write '{}': {}", stacks->path, port::lastErrorText());
  profiler.reset();
  isBusy = false;
  return outcome;
}

}  // namespace profiler

namespace {

VM_OPTION options::Option<std::string> kStacksPath{"-Xprof", "file=<FILE>",
                                                   "also write collapsed stacks, for a flame graph"};

// Only the last -Xprof takes effect. Its text is not split at commas, so that the path may contain them.
Problem requestProfile(options::Values& values, std::string_view text) {
  values.edit(kStacksPath).clear();
  return options::applySubOptions(values, "-Xprof", text, "");
}

VM_OPTION options::Declaration kProfile{options::Topic::Diagnosis,
                                        "-Xprof[:<OPTION>]",
                                        options::handler<requestProfile>,
                                        "sample the threads, and print the hottest methods and lines at exit",
                                        {.notes = "See [profiling](profiling.md)"}};

}  // namespace

bool isProfileRequested(const options::Values& values) { return values.lastUseOf(kProfile) != nullptr; }

Problem startProfiler(const options::Values& values) { return profiler::start(values[kStacksPath]); }

}  // namespace vm
