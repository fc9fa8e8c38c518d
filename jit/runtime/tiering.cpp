#include "jit/runtime/tiering.h"

#include "gc/heap.h"
#include "jit/compiler.h"
#include "jit/runtime/deoptimizer.h"
#include "jit/runtime/entry_points.h"
#include "jit/runtime/logs.h"
#include "jit/x64/stubs.h"
#include "port/file.h"
#include "port/limits.h"
#include "port/memory.h"
#include "vm/interpreter/frames.h"
#include "vm/known/tables/intrinsics.h"
#include "vm/logging/vm_output.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"

namespace jit {
namespace {

// The thresholds of the tiers, as multiples of Options::count.
constexpr int32_t kInterpretedIterations = 20;
constexpr int32_t kProfiledCalls = 30;
constexpr int32_t kProfiledIterations = 300;
constexpr int32_t kFrugalPatience = 6;                  // how many times more calls a frugal compiler waits for
constexpr int kMostDeoptimizedFramesInDebugging = 512;  // each stop in a debugger may leave one

// A hot leaf native gets a compiled entry only if its arguments fit in C's registers.
constexpr uint32_t kMostLeafArguments = 6;
// How often quick code may deoptimise before it is first compiled again. Optimised code is retired at once.
constexpr uint32_t kQuickPatience = 4;
constexpr uint32_t kMostDoublings = 24;

// For -Xjit:stress-deopt: how many guards pass before the next fails. Both short and long runs are likely, as the upper
// bound is itself a random power of two. The multiplier and increment are those of Knuth's linear congruential
// generator.
int32_t nextStressCountdown(uint64_t& random) {
  random = random * 6364136223846793005 + 1442695040888963407;
  const uint64_t bound = uint64_t{64} << (random >> 29 & 15);
  return static_cast<int32_t>(random >> 33 & (bound - 1));
}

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
  const int mostFrames = vm::theVm.settings.isDebuggable ? kMostDeoptimizedFramesInDebugging : kMostDeoptimizedFrames;
  if (deoptimizedFramesOf(thread, method) > mostFrames) return nullptr;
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
  if (code.round > 0) hotCodeFailed(profile, code.loopBci);
  // The method has been hot, so it climbs back sooner than the first time.
  profile.budgets = {std::min(profile.budgets.calls, fullBudgets().calls / 2),
                     std::min(profile.budgets.iterations, fullBudgets().iterations / 2)};
  code.method->callCountdown = thresholds().calls / 8;
}

bool Tiering::isNeeded(const Task& task) {
  const auto [tier, loopBci, round] = task.request;
  if ((task.profile->refusedTiers & task.request.bit()) != 0) return false;
  if (round > 0 && vm::acquire(task.profile->keepsFirstCode)) return false;
  const vm::CompiledMethod* code = find(*task.profile, loopBci, tier);
  return code == nullptr || code->round < round;
}

void Tiering::request(vm::Thread& thread, MethodProfile& profile, Tier tier, int loopBci, uint8_t round) {
  const Task task{&profile, {tier, loopBci, round}};
  if (!isNeeded(task) || (!options_.sync && enqueue(task))) return;
  const vm::MetadataTurn turn(thread, vm::MetadataTurn::Kind::Alone);
  if (isNeeded(task)) compile(turn, thread, task);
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
