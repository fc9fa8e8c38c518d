// The part of Tiering that carries requests out: the queues, the threads that serve them, and one compilation from its
// start to its installed code.
#include "hooks/hooks.h"
#include "hooks/jit_events.h"
#include "jit/runtime/entry_points.h"
#include "jit/runtime/metering.h"
#include "jit/runtime/tiering.h"
#include "jit/x64/back_end.h"
#include "port/memory.h"
#include "port/time.h"
#include "vm/commands/command.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/threads/internal_thread.h"

namespace jit {
namespace {

vm::Result<vm::commands::Answer> listQueues(vm::Thread& /*thread*/, const vm::commands::Arguments& /*arguments*/) {
  return vm::commands::Answer{vm::theVm.compiler == nullptr ? "There is no compiler.\n"
                                                            : Tiering::instance().describeQueues()};
}

VM_COMMAND vm::commands::Command kQueue{"Compiler.queue",
                                        "List the methods that wait to be compiled.",
                                        listQueues,
                                        {.suspension = vm::Suspension::Ignored}};

}  // namespace

// Starts the first thread on first use, and another whenever many tasks wait for each. False if the system allows none.
bool Tiering::ensureCompilerThreads(size_t waiting) {
  constexpr vm::InternalThread kSettings{.name = "Compiler", .nativeStackBytes = size_t{4} << 20};
  constexpr size_t kWaitingPerThread = 16;
  const port::LockGuard guard(startLock_);
  if (threadCount_ < options_.threads && waiting >= threadCount_ * kWaitingPerThread &&
      vm::startInternalThread(kSettings, [this](vm::Thread& thread) { serve(thread); }))
    ++threadCount_;
  return threadCount_ > 0;
}

// False if there can be no compiler thread.
bool Tiering::enqueue(const Task& task) {
  const port::MemoryScope memory(port::MemoryCategory::Compiler);
  if (!ensureCompilerThreads(waitingCount_)) return false;
  const port::LockGuard guard(codeLock);
  std::vector<MethodProfile::Request>& queued = task.profile->queued;
  ++task.profile->heat;
  if (std::find(queued.begin(), queued.end(), task.request) != queued.end()) return true;
  queued.push_back(task.request);
  queues_[task.request.tier == Tier::Quick ? 0 : 1].push_back(task);
  waitingCount_ = queues_[0].size() + queues_[1].size();
  hasWork_.notifyOne();
  return true;
}

// Quick compilations come first, and those of code that is optimised already come last. Otherwise it is the method that
// has asked most often while it waited. Probing code counts as not optimised.
Tiering::Task Tiering::dequeue() {
  const port::LockGuard guard(codeLock);
  auto urgencyOf = [](const Task& task) VM_REQUIRES(codeLock) {
    return std::pair(task.request.round != kFirstHotRound, task.profile->heat);
  };
  for (std::deque<Task>& queue : queues_) {
    if (queue.empty()) continue;
    const auto hottest = std::max_element(queue.begin(), queue.end(),
                                          [&](const Task& a, const Task& b)
                                              VM_REQUIRES(codeLock) { return urgencyOf(a) < urgencyOf(b); });
    const Task task = *hottest;
    queue.erase(hottest);
    waitingCount_ = queues_[0].size() + queues_[1].size();
    return task;
  }
  return {};
}

std::string Tiering::describeQueues() const {
  const port::LockGuard guard(codeLock);
  std::string text;
  for (const std::deque<Task>& queue : queues_) {
    text +=
        fmt::format("{} compile queue:\n{}", &queue == queues_ ? "Quick" : "Optimised", queue.empty() ? "Empty\n" : "");
    for (const Task& task : queue) {
      text += task.profile->method.qualifiedName();
      text += task.request.loopBci == kNoLoop ? "\n" : fmt::format(" @ {}\n", task.request.loopBci);
    }
  }
  return text;
}

void Tiering::drop(const Task& task) {
  const port::LockGuard guard(codeLock);
  std::erase(task.profile->queued, task.request);
}

void Tiering::serve(vm::Thread& thread) {
  while (true) {
    {
      const vm::MetadataTurn turn(thread, vm::MetadataTurn::Kind::Shared);
      if (const Task task = dequeue(); task.profile != nullptr) {
        // Better code may have come while the task waited.
        isNeeded(task) ? compile(turn, thread, task) : drop(task);
        continue;
      }
    }
    const vm::SafeRegion safe(thread);
    const port::LockGuard guard(codeLock);
    while (queues_[0].empty() && queues_[1].empty()) hasWork_.wait(codeLock);
  }
}

// Nothing calls a stub before there is compiled code, and a short program has none.
void Tiering::ensureStubs() {
  const port::LockGuard guard(codeLock);
  if (stubs().interpret == nullptr) vm::code_cache::addStub({"runtime stubs", generateStubs(runtimeEntries())});
}

Tiering::Workspace& Tiering::takeWorkspace() {
  const port::LockGuard guard(codeLock);
  const auto free = std::ranges::find(workspaces_, false, &Workspace::isTaken);
  Workspace& workspace = free != workspaces_.end() ? *free : workspaces_.emplace_back();
  workspace.isTaken = true;
  return workspace;
}

vm::CompiledMethod* Tiering::compileAndInstall(Compilation& compilation, uint32_t number) {
  vm::Method& method = compilation.method;
  if (method.entry != vm::MethodEntry::Leaf && !isCompilable(method, options_)) compilation.failure = "it is excluded";
  // A method that `compileonly` leaves out may still be inlined.
  if (options_.commands.hasAny(Command::CompileOnly) && !options_.commands.has(Command::CompileOnly, method))
    compilation.failure = "it is excluded";
  if (number > static_cast<uint32_t>(options_.limit)) compilation.failure = "the limit is reached";
  if (compilation.hasStopped()) return nullptr;
  ensureStubs();
  Pipeline pipeline(compilation, kX64, statistics_);
  pipeline.parse();
  if (compilation.hasStopped()) return nullptr;
  MachineCode code;
  {
    const vm::SafeRegion safe(compilation.thread);
    code = pipeline.generate({compilation.loopBci < 0 ? &method : nullptr, compilation.tier == Tier::Optimized,
                              options_.positions, stressCountdown_});
  }
  if (compilation.hasStopped()) return nullptr;
  MethodProfile& profile = MethodProfile::of(method);
  if (profile.budgets.calls <= 0) profile.budgets = fullBudgets();
  if (compilation.meters != nullptr) fillMeters(*compilation.meters, compilation.isProbing, options_);
  vm::CompiledMethod* installed = code_.install(compilation, code);
  if (compilation.failure != nullptr && code_.reclaim(compilation.thread, true) && !compilation.isAbandoned) {
    compilation.failure = nullptr;
    installed = code_.install(compilation, code);
  }
  if (installed != nullptr) pipeline.finish(*installed);
  return installed;
}

void Tiering::compile(const vm::MetadataTurn& /*turn*/, vm::Thread& thread, const Task& task) {
  const port::MemoryScope memory(port::MemoryCategory::Compiler);
  MethodProfile& profile = *task.profile;
  const auto [tier, loopBci, round] = task.request;
  const int64_t start = port::monotonicNanos();
  const int64_t processorStart = hooks::Hooks::isHooked<hooks::CompilationEnded>() ? threadNanos() : 0;
  Workspace& workspace = takeWorkspace();
  workspace.shapes.trim();
  Compilation compilation{thread, profile.method, tier, loopBci, options_, workspace.shapes, round};
  if (tier == Tier::Optimized && options_.hotWork != 0) compilation.meters = profile.method.arena().make<Meters>();
  compilation.dependOnBody(profile.method);
  {
    const port::LockGuard guard(codeLock);
    workspace.active = &compilation;
  }
  const uint32_t number = ++compilationCount_;
  hooks::Hooks::fire(hooks::CompilationStarted{number, &profile.method.identity(), static_cast<int>(tier), loopBci});
  const vm::CompiledMethod* code = compileAndInstall(compilation, number);
  {
    const port::LockGuard guard(codeLock);
    workspace.active = nullptr;
    workspace.isTaken = false;
    if (compilation.isAbandoned) return;
    std::erase(profile.queued, task.request);
    profile.heat = 0;
    if (compilation.failure != nullptr && round == 0) profile.refusedTiers |= task.request.bit();
    if (compilation.failure != nullptr && round > 0) keepFirstCode(profile);
  }
  if (hooks::Hooks::isHooked<hooks::CompilationEnded>()) {
    const char* failure = compilation.failure != nullptr ? compilation.failure : "an assumption failed meanwhile";
    hooks::Hooks::fire(hooks::CompilationEnded{
        number, &profile.method.identity(), static_cast<int>(tier), loopBci, profile.method.codeLength,
        compilation.inlinedBytecodes, code != nullptr ? vm::lowAddress(code->code.data()) : 0,
        code != nullptr ? code->instructionBytes : 0, port::monotonicNanos() - start, threadNanos() - processorStart,
        code != nullptr ? "" : failure});
  }
  code_.reclaim(thread, false);
}

}  // namespace jit
