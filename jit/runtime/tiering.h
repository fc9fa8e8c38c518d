// Decides what is compiled when, and is the compiler as the runtime sees it.
//
// A method goes from the interpreter to quick code, which profiles it, and then to optimised code. A failed
// speculation sends it back one step, where it gathers more profile before it is optimised again.
//
// Optimised code that stays hot is followed by probing code, which profiles the method together with all that it
// inlines, and that by its final code.
#pragma once

#include <atomic>
#include <deque>

#include "jit/frontend/method_shape.h"
#include "jit/runtime/installed_code.h"
#include "jit/runtime/native_stub_cache.h"
#include "jit/runtime/pipeline.h"
#include "vm/classes/unloading.h"
#include "vm/upcalls/compiler.h"

namespace jit {

class Tiering final : public vm::Compiler {
 public:
  explicit Tiering(Options options);
  static Tiering& instance();
  [[nodiscard]] const Options& options() const { return options_; }

  // A line for each compilation that has been asked for and not begun, by tier.
  [[nodiscard]] std::string describeQueues() const;

  // Compiled code calls these. The first three may reach a safepoint.
  void quickMethodIsHot(vm::Thread& thread, MethodProfile& profile);
  const void* quickLoopIsHot(vm::Thread& thread, MethodProfile& profile, int bci);
  // What a frame of optimised code does when one of its meters has run out.
  struct NextStep {
    const void* loopEntry = nullptr;  // if not null, it moves to this code
    bool leaves = false;              // it goes on in the interpreter
  };
  NextStep meterRanOut(vm::Thread& thread, vm::CompiledMethod& code, uint32_t meter, int bci);
  void leafWasCalled(vm::Thread& thread, vm::Method& method);
  void nativeWasCalled(vm::Method& method) { nativeStubs_.install(method); }
  void speculationFailed(vm::CompiledMethod& code, vm::Method& where, int bci, Reason reason);

  [[nodiscard]] Thresholds thresholds() const override;
  void setFrugal(bool isFrugal) override { isFrugal_ = isFrugal; }
  void methodIsHot(vm::Thread& thread, vm::Method& method) override;
  const void* loopIsHot(vm::Thread& thread, vm::Method& method, int bci) override;
  vm::Slot call(vm::Thread& thread, vm::Method& method, vm::Slot* arguments) override;
  vm::Slot enterLoop(vm::Thread& thread, const void* code, const vm::Slot* slots) override;
  vm::Slot resumeInCall(vm::Thread& thread, vm::Bytes frames, vm::Type result, vm::Type calleeResult,
                        vm::FunctionRef<vm::Slot()> callee) override;
  vm::Slot resumeAfterLocking(vm::Thread& thread, vm::Bytes frames, vm::Type result,
                              const vm::SavedRegisters& registers) override;
  void* makeUpcallStub(vm::UpcallHandler handler, void* data) override {
    return nativeStubs_.makeUpcall(handler, data);
  }
  void freeUpcallStub(void* stub) override { nativeStubs_.freeUpcall(stub); }
  void visitRoots(gc::SlotVisitor& visitor, gc::RootSet set) override;
  bool visitConditionalRoots(gc::SlotVisitor& visitor, const gc::Liveness& liveness) override;
  void loadersUnloading() override;
  void forgetUnloaded(vm::FunctionRef<void()> betweenSteps) override;
  void classAdded(vm::Thread& thread, vm::Class& type) override { code_.classAdded(thread, type); }
  void callSiteChanged(vm::Thread& thread, vm::Handle<vm::Object> callSite) override {
    code_.callSiteChanged(thread, callSite);
  }
  void changeCode(vm::Thread& thread, vm::FunctionRef<void()> change,
                  vm::FunctionRef<bool(const vm::CompiledMethod&)> isOutdated) override;
  void shutDown() override;

 private:
  static constexpr int kNoLoop = vm::CompiledMethod::kNoLoop;
  // Each deoptimisation of a running loop leaves a frame on the stack, so there must be an end to entering it again.
  static constexpr int kMostDeoptimizedFrames = 80;

  struct Task {
    MethodProfile* profile;
    MethodProfile::Request request;
  };

  // What one compilation at a time uses.
  struct Workspace {
    ShapeCache shapes;
    Compilation* active = nullptr;
    bool isTaken = false;
  };

  template <typename Visit>
  void forEachActive(Visit visit) VM_REQUIRES(codeLock) {
    for (const Workspace& each : workspaces_) {
      if (each.active != nullptr && !each.active->isAbandoned) visit(*each.active);
    }
  }
  Workspace& takeWorkspace();
  [[nodiscard]] Budgets fullBudgets() const;
  const vm::CompiledMethod* find(const MethodProfile& profile, int loopBci, Tier least);
  void request(vm::Thread& thread, MethodProfile& profile, Tier tier, int loopBci, uint8_t round = 0);
  bool isNeeded(const Task& task);
  // hot_code.cpp
  void hotCodeFailed(MethodProfile& profile, int loopBci) VM_REQUIRES(codeLock);
  void keepFirstCode(MethodProfile& profile) VM_REQUIRES(codeLock);
  // compiler_threads.cpp
  void drop(const Task& task);
  bool enqueue(const Task& task);
  Task dequeue();
  bool ensureCompilerThreads(size_t waiting);
  void ensureStubs();
  void serve(vm::Thread& thread);
  void compile(const vm::MetadataTurn& turn, vm::Thread& thread, const Task& task);
  vm::CompiledMethod* compileAndInstall(Compilation& compilation, uint32_t number);

  const Options options_;
  InstalledCode code_;
  NativeStubCache nativeStubs_;
  Statistics statistics_;
  std::atomic<bool> isFrugal_ = false;

  std::deque<Task> queues_[2] VM_GUARDED_BY(codeLock);  // quick, optimised
  std::atomic<size_t> waitingCount_ = 0;                // in both
  port::Condition hasWork_;

  port::Mutex startLock_{port::LockRank::JitStart};
  int32_t threadCount_ VM_GUARDED_BY(startLock_) = 0;

  std::deque<Workspace> workspaces_ VM_GUARDED_BY(codeLock);
  std::atomic<uint32_t> compilationCount_ = 0;
  int32_t* stressCountdown_ = nullptr;
  uint64_t stressRandom_;
};

}  // namespace jit
