#include "vm/profiler/profiler.h"

#include <fmt/core.h>

#include "hooks/class_events.h"
#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "hooks/thread_events.h"
#include "options/parsing.h"
#include "port/file.h"
#include "port/memory.h"
#include "port/output_file.h"
#include "port/sampler.h"
#include "port/virtual_memory.h"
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

constinit thread_local port::AddressRange ownStack{};
constinit thread_local bool isCollecting = false;

class Profiler {
 public:
  Profiler(void* memory, std::string path, std::optional<port::OutputFile> file)
      : tree_(memory),
        report_(tree_),
        path_(std::move(path)),
        file_(std::move(file)),
        subscriptions_{
            Hooks::on<hooks::ThreadStarted>([](const auto&) { ownStack = port::currentStackBounds(); }),
            Hooks::on<hooks::PauseStarted>([this](const auto&) { isPaused_ = isCollecting = true; }),
            Hooks::on<hooks::PauseEnded>([this](const auto&) { isPaused_ = isCollecting = false; }),
            Hooks::on<hooks::ClassUnloaded>([this](const auto& event) { report_.nameFramesOf(*event.type); }),
            Hooks::on<VersionUnloaded>([this](const auto& event) { report_.nameFramesOf(*event.version); }),
            Hooks::on<hooks::VmExiting>([this](const auto&) { finish(); }),
        } {
    ownStack = port::currentStackBounds();
  }

  // Runs in a signal handler, so it must not take a lock or allocate.
  void sample(port::SignalContext& context) {
    Sample sample;
    const Thread* thread = Thread::currentOrNull();
    if (thread == nullptr) {
      sample.work = isPaused_ ? Work::Collector : Work::Other;
    } else if (thread->identity.internalName != nullptr &&
               thread->identity.internalName == std::string_view("Compiler")) {
      sample.work = Work::Compiler;
    } else {
      takeSample(*thread, ownStack, context, sample);
    }
    if (isCollecting) sample.work = Work::Collector;
    tree_.add(sample);
  }

 private:
  void finish() {
    const port::NoSafepointScope noUnloading;
    port::stopSampling();
    forEachClass([&](const Class& type) { report_.nameFramesOf(type); });
    forEachLoader([&](const Loader& loader) {
      if (loader.classVersion != nullptr) report_.nameFramesOf(*loader.classVersion);
    });
    forEachLinker([&](const Method& method) { report_.nameFramesOf(method); });
    port::writeError(report_.summary());
    if (file_ && !report_.writeCollapsedStacks(*file_))
      port::writeError(fmt::format("error: -Xprof: cannot write '{}': {}\n", path_, port::lastErrorText()));
  }

  CallTree tree_;
  Report report_;
  std::string path_;
  std::optional<port::OutputFile> file_;
  std::atomic<bool> isPaused_ = false;
  hooks::Subscription subscriptions_[6];
};

Profiler* theProfiler;  // never destroyed: a handler may run while the process ends

}  // namespace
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

Problem startProfiler(const options::Values& values) {
  using namespace profiler;
  const std::string path = values[kStacksPath];
  const port::MemoryScope category(port::MemoryCategory::Tools);
  std::optional<port::OutputFile> file;
  if (!path.empty() && !(file = port::OutputFile::create(path, port::FileUse::Log)))
    return fmt::format("cannot write '{}': {}", path, port::lastErrorText());
  void* memory = port::reserve(sizeof(CallTree::Node) * CallTree::kMostNodes, port::Access::ReadWrite);
  if (memory == nullptr) return "there is no memory for samples: " + port::lastErrorText();
  theProfiler = new Profiler(memory, path, std::move(file));
  if (port::startSampling(kPeriodMicros, [](port::SignalContext& context) { theProfiler->sample(context); })) return {};
  return "cannot start the timer: " + port::lastErrorText();
}

}  // namespace vm
