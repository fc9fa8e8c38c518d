#include "jit/runtime/tiering.h"

#include "gc/heap.h"
#include "hooks/hooks.h"
#include "hooks/jit_events.h"
#include "jit/compiler.h"
#include "jit/runtime/deoptimizer.h"
#include "jit/runtime/entry_points.h"
#include "jit/runtime/logs.h"
#include "jit/runtime/metering.h"
#include "jit/x64/back_end.h"
#include "port/file.h"
#include "port/limits.h"
#include "port/memory.h"
#include "port/thread.h"
#include "port/time.h"
#include "vm/commands/command.h"
#include "vm/interpreter/frames.h"
#include "vm/known/tables/intrinsics.h"
#include "vm/logging/vm_output.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/threads/internal_thread.h"

namespace jit {
namespace {

// The thresholds of the tiers, as multiples of Options::count.
constexpr int32_t kInterpretedIterations = 20;
constexpr int32_t kProfiledCalls = 30;
constexpr int32_t kProfiledIterations = 300;
constexpr int32_t kFrugalPatience = 6;  // how many times more calls a frugal compiler waits for
// Each deoptimisation of a running loop leaves a frame on the stack, so there must be an end to entering it again.
constexpr int kMostAbandonedFrames = 64;
constexpr int kMostAbandonedFramesInDebugging = 512;  // each stop in a debugger may leave one
constexpr int kNoLoop = vm::CompiledMethod::kNoLoop;

// A hot leaf native gets a compiled entry only if its arguments fit in C's registers.
constexpr uint32_t kMostLeafArguments = 6;
// How often quick code may deoptimise before it is first compiled again. Optimised code is retired at once.
constexpr uint32_t kQuickPatience = 4;
constexpr uint32_t kMostDoublings = 24;
// A method whose final code has been undone this often keeps its first optimised code.
constexpr uint32_t kMostHotAttempts = 12;

// For -Xjit:stress-deopt: how many guards pass before the next fails. Both short and long runs are likely, as the upper
// bound is itself a random power of two. The multiplier and increment are those of Knuth's linear congruential
// generator.
int32_t nextStressCountdown(uint64_t& random) {
  random = random * 6364136223846793005 + 1442695040888963407;
  const uint64_t bound = uint64_t{64} << (random >> 29 & 15);
  return static_cast<int32_t>(random >> 33 & (bound - 1));
}

// The bit of MethodProfile::refusedTiers for a tier, with or without on-stack replacement.
uint8_t bitOf(Tier tier, int loopBci) { return static_cast<uint8_t>(tier) << (loopBci < 0 ? 0 : 2); }

vm::Result<vm::commands::Answer> listQueues(vm::Thread& /*thread*/, const vm::commands::Arguments& /*arguments*/) {
  return vm::commands::Answer{vm::theVm.compiler == nullptr ? "There is no compiler.\n"
                                                            : Tiering::instance().describeQueues()};
}

VM_COMMAND vm::commands::Command kQueue{"Compiler.queue",
                                        "List the methods that wait to be compiled.",
                                        listQueues,
                                        {.suspension = vm::Suspension::Ignored}};

}  // namespace

Tiering::Tiering(Options options) : options_(std::move(options)), stressRandom_(options_.stressSeed) {
  if (options_.stressDeopt) stressCountdown_ = vm::bootLoader().arena.make<int32_t>();
}

Tiering& Tiering::instance() { return *static_cast<Tiering*>(vm::theVm.compiler); }

vm::Compiler::Thresholds Tiering::thresholds() const {
  return {std::max(options_.count - 1, 0) * (isFrugal_ ? kFrugalPatience : 1), options_.count * kInterpretedIterations};
}

Budgets Tiering::fullBudgets() const {
  return {(options_.count + 1) * kProfiledCalls, (options_.count + 1) * kProfiledIterations};
}

const vm::CompiledMethod* Tiering::find(const MethodProfile& profile, int loopBci, Tier least) {
  const port::LockGuard guard(codeLock);
  const vm::CompiledMethod* code = InstalledCode::find(profile, loopBci);
  return code != nullptr && code->tier >= least ? code : nullptr;
}

void Tiering::methodIsHot(vm::Thread& thread, vm::Method& method) {
  MethodProfile& profile = MethodProfile::of(method);
  method.callCountdown = profile.refusedTiers != 0 ? INT32_MAX : thresholds().calls;
  request(thread, profile, Tier::Quick, kNoLoop);
  // The interpreter may have claimed the method's entry just as its code was installed.
  const port::LockGuard guard(codeLock);
  if (InstalledCode::find(profile, kNoLoop) != nullptr) InstalledCode::chooseEntry(profile);
}

// Most hot loops are short, and their methods need only be compiled for the next call.
const void* Tiering::loopIsHot(vm::Thread& thread, vm::Method& method, int bci) {
  MethodProfile& profile = MethodProfile::of(method);
  method.loopCountdown = thresholds().iterations;
  if (!thread.hasStackRoom() || !vm::hasRoomToDeoptimize(*thread.stack.frame)) return nullptr;
  const int mostAbandoned = vm::theVm.settings.isDebuggable ? kMostAbandonedFramesInDebugging : kMostAbandonedFrames;
  if (abandonedFramesOf(thread, method) > mostAbandoned) return nullptr;
  const bool isLong = find(profile, kNoLoop, Tier::Quick) != nullptr;
  request(thread, profile, Tier::Quick, isLong ? bci : kNoLoop);
  const vm::CompiledMethod* code = find(profile, bci, Tier::Quick);
  return code != nullptr ? code->code.data() : nullptr;
}

void Tiering::quickMethodIsHot(vm::Thread& thread, MethodProfile& profile) {
  profile.budgets.calls = fullBudgets().calls;
  if (!isFrugal_) request(thread, profile, Tier::Optimized, kNoLoop);
}

const void* Tiering::quickLoopIsHot(vm::Thread& thread, MethodProfile& profile, int bci) {
  profile.budgets.iterations = fullBudgets().iterations;
  const bool wasCalledMeanwhile =
      std::exchange(profile.callsAtLastHotLoop, profile.budgets.calls) != profile.budgets.calls;
  request(thread, profile, Tier::Optimized,
          wasCalledMeanwhile && find(profile, kNoLoop, Tier::Optimized) == nullptr ? kNoLoop : bci);
  const vm::CompiledMethod* code = find(profile, bci, Tier::Optimized);
  return code != nullptr && thread.hasStackRoom() ? code->code.data() : nullptr;
}

Tiering::NextStep Tiering::meterRanOut(vm::Thread& thread, vm::CompiledMethod& code, uint32_t meter, int bci) {
  MethodProfile& profile = MethodProfile::of(*code.method);
  Meters& meters = *static_cast<Meters*>(code.meters);
  const bool wasWaiting = meters.atOwnLoop == 0 && meters.atEntry == 0;
  fillMeters(meters, code.isProbing, options_);
  const auto round = static_cast<uint8_t>(code.round + 1);
  const bool isCurrent = find(profile, code.loopBci, Tier::Optimized) == &code;
  if (meter == vm::lowAddress(&meters.atOwnLoop) && (code.loopBci >= 0 || !isCurrent)) {
    request(thread, profile, Tier::Optimized, bci, round);
    const vm::CompiledMethod* next = find(profile, bci, Tier::Optimized);
    const bool canMove = next != nullptr && next->round >= round && thread.hasStackRoom();
    // Soon the code will be there.
    constexpr int32_t kSooner = 8;
    if (!canMove && profile.hotAttempts <= kMostHotAttempts) meters.atOwnLoop /= kSooner;
    return {canMove ? next->code.data() : nullptr};
  }
  if (isCurrent) request(thread, profile, Tier::Optimized, code.loopBci, round);
  if (!code.isProbing || meter != vm::lowAddress(&meters.atOtherLoop)) return {};
  // Probing code is slow, so a frame must not stay in it. It gets one more chance to reach a loop from which it can
  // move.
  meters.atOwnLoop = meters.atEntry = 0;
  return {.leaves = wasWaiting};
}

// The arguments are in no frame, where a collection would miss them. So this may queue a compilation, but never waits.
void Tiering::leafWasCalled(vm::Thread& /*thread*/, vm::Method& method) {
  if (options_.sync || method.argumentSlots > kMostLeafArguments || --method.callCountdown > -options_.count) return;
  method.callCountdown = 0;
  // A leaf's own compiled code has no frame state, and so could not throw.
  if (!vm::mayTouchMappedFile(method.intrinsic)) enqueue({&MethodProfile::of(method), {Tier::Quick, kNoLoop}});
}

void Tiering::speculationFailed(vm::CompiledMethod& code, vm::Method& where, int bci, Reason reason) {
  ++statistics_.deoptimizations;
  if (stressCountdown_ != nullptr && *stressCountdown_ <= 0) *stressCountdown_ = nextStressCountdown(stressRandom_);
  if (reason == Reason::Uncounted) return;
  MethodProfile& profile = MethodProfile::of(*code.method);
  // Every access to a segment, and most calls of an intrinsic, pass through the same few bytecodes of the JDK. Those
  // must not bear the blame for all their callers.
  if (reason == Reason::SharedSession) {
    profile.sawSharedSession = true;
  } else if (reason == Reason::Intrinsic) {
    profile.noteIntrinsicFailure(where, bci);
  } else {
    MethodProfile::of(where).noteFailure(bci, reason);
  }
  const port::LockGuard guard(codeLock);
  // A speculation that is remembered cannot fail again, so one recompilation cures it. Linking may fail for ever, so
  // the number of failures that are tolerated doubles with each recompilation.
  const bool isQuick = code.tier == Tier::Quick;
  const uint32_t patience = isQuick || reason == Reason::Unresolved
                                ? (isQuick ? kQuickPatience : 1U) << std::min(profile.recompilations, kMostDoublings)
                                : 1;
  if (++code.deoptimizations < patience || code.isRetired) return;
  code_.retire(code);
  // The first optimised code, which is run again, has to do its whole share of work before it is followed once more.
  if (const vm::CompiledMethod* first = InstalledCode::find(profile, code.loopBci);
      first != nullptr && first->meters != nullptr)
    fillMeters(*static_cast<Meters*>(first->meters), first->isProbing, options_);
  // The method has been hot, so it climbs back sooner than the first time.
  profile.budgets = {std::min(profile.budgets.calls, fullBudgets().calls / 2),
                     std::min(profile.budgets.iterations, fullBudgets().iterations / 2)};
  code.method->callCountdown = thresholds().calls / 8;
}

bool Tiering::isNeeded(const Task& task) {
  const auto [tier, loopBci, round] = task.request;
  if ((task.profile->refusedTiers & bitOf(tier, loopBci)) != 0) return false;
  if (round == 1 && task.profile->hotAttempts > kMostHotAttempts) return false;
  const vm::CompiledMethod* code = find(*task.profile, loopBci, tier);
  return code == nullptr || code->round < round;
}

void Tiering::request(vm::Thread& thread, MethodProfile& profile, Tier tier, int loopBci, uint8_t round) {
  const Task task{&profile, {tier, loopBci, round}};
  if (!isNeeded(task) || (!options_.sync && enqueue(task))) return;
  const vm::MetadataTurn turn(thread, vm::MetadataTurn::Kind::Alone);
  if (isNeeded(task)) compile(turn, thread, task);
}

// The method goes back to its first optimised code for good.
void Tiering::giveUpOnHotCode(MethodProfile& profile, int loopBci) {
  profile.hotAttempts = kMostHotAttempts + 1;
  vm::CompiledMethod* code = InstalledCode::find(profile, loopBci);
  if (code != nullptr && code->isProbing) code_.retire(*code);
}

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
  auto urgencyOf = [](const Task& task)
                       VM_REQUIRES(codeLock) { return std::pair(task.request.round != 1, task.profile->heat); };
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

void Tiering::serve(vm::Thread& thread) {
  while (true) {
    {
      const vm::MetadataTurn turn(thread, vm::MetadataTurn::Kind::Shared);
      if (const Task task = dequeue(); task.profile != nullptr) {
        compile(turn, thread, task);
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
    if (round == 1) ++profile.hotAttempts;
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
    if (compilation.failure != nullptr && round == 0) profile.refusedTiers |= bitOf(tier, loopBci);
    if (compilation.failure != nullptr && round > 0) giveUpOnHotCode(profile, loopBci);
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

vm::Slot Tiering::call(vm::Thread& thread, vm::Method& method, vm::Slot* arguments) {
  return callCompiled(thread, method, arguments);
}

vm::Slot Tiering::enterLoop(vm::Thread& thread, const void* code, const vm::Slot* slots) {
  return callLoopEntry(thread, code, slots);
}

vm::Slot Tiering::resumeInCall(vm::Thread& thread, vm::Bytes frames, vm::Type result, vm::Type calleeResult,
                               vm::FunctionRef<vm::Slot()> callee) {
  return thawFrames(thread, frames, result, [&](vm::SavedRegisters& registers) {
    leaveWith(registers, registers.exitSp(), toCompiledResult(thread, calleeResult, callee()));
  });
}

vm::Slot Tiering::resumeAfterLocking(vm::Thread& thread, vm::Bytes frames, vm::Type result,
                                     const vm::SavedRegisters& registers) {
  return thawFrames(thread, frames, result,
                    [&](vm::SavedRegisters& restored) { finishLocking(thread, registers, restored); });
}

void Tiering::visitRoots(gc::SlotVisitor& visitor, gc::RootSet set) {
  code_.visitRoots(visitor, set);
  const port::LockGuard guard(codeLock);
  forEachActive([&](Compilation& active) {
    for (vm::Object*& constant : active.constants) visitor.visit(reinterpret_cast<gc::Object*&>(constant));
  });
}

bool Tiering::visitConditionalRoots(gc::SlotVisitor& visitor, const gc::Liveness& /*liveness*/) {
  return code_.visitConditionalRoots(visitor);
}

void Tiering::loadersUnloading() {
  code_.detachUnloading();
  const port::LockGuard guard(codeLock);
  forEachActive([](Compilation& active) VM_REQUIRES(codeLock) {
    active.isAbandoned = true;
    std::erase(MethodProfile::of(active.method).queued,
               MethodProfile::Request{active.tier, active.loopBci, active.round});
  });
  for (std::deque<Task>& queue : queues_)
    std::erase_if(queue, [](const Task& task) { return isUnloading(task.profile->method.version()); });
}

void Tiering::forgetUnloaded(vm::FunctionRef<void()> betweenSteps) {
  {
    const port::LockGuard guard(codeLock);
    for (Workspace& each : workspaces_) each.shapes.clear();
  }
  code_.freeDetached(betweenSteps);
  MethodProfile::purgeUnloading(betweenSteps);
}

void Tiering::changeCode(vm::Thread& thread, vm::FunctionRef<void()> change,
                         vm::FunctionRef<bool(const vm::CompiledMethod&)> isOutdated) {
  auto changeAndOutdate = [&] {
    change();
    const port::LockGuard guard(codeLock);
    forEachActive([](Compilation& active) { active.isOutdated = true; });
  };
  code_.changeCode(thread, changeAndOutdate, isOutdated);
}

void Tiering::shutDown() {
  if (options_.statistics) port::writeError(statistics_.report());
}

OrProblem<vm::Compiler*> createCompiler(const options::Values& values) {
  const port::MemoryScope memory(port::MemoryCategory::Compiler);
  Options options = optionsFrom(values);
  if (!isProcessorSupported()) {
    port::warn("nothing is compiled, because this processor lacks AVX2, BMI2 or FMA");
    options.limit = 0;
  }
  if (!vm::code_cache::reserve(size_t{1024} * options.codeCacheKilobytes))
    return Problem("cannot reserve the code cache: " + port::mappingErrorText());
  port::installFaultHandler(handleFault);
  vm::logging::printVmOutput(options.commands.confirmations());
  startLogs(options);
  return new Tiering(std::move(options));
}

}  // namespace jit
