// All compiled methods, from installation until their memory is used again.
#pragma once

#include <memory>
#include <vector>

#include "gc/client.h"
#include "jit/codegen/machine_code.h"
#include "jit/runtime/dependencies.h"
#include "port/sync.h"
#include "vm/support/function_ref.h"

namespace jit {

class InstalledCode {
 public:
  // Null if an assumption has failed meanwhile, or with compilation.failure set if the cache is full.
  vm::CompiledMethod* install(Compilation& compilation, MachineCode& machineCode);
  static void chooseEntry(MethodProfile& profile) VM_REQUIRES(codeLock);
  void retire(vm::CompiledMethod& code) VM_REQUIRES(codeLock);
  static vm::CompiledMethod* find(const MethodProfile& profile, int loopBci)
      VM_REQUIRES(codeLock);  // of the highest tier

  void classAdded(vm::Thread& thread, const vm::Class& type);
  void callSiteChanged(vm::Thread& thread, vm::Handle<vm::Object> callSite);
  void changeCode(vm::Thread& thread, vm::FunctionRef<void()> change,
                  vm::FunctionRef<bool(const vm::CompiledMethod&)> isOutdated);
  // Stops the world to free retired code, if there is enough of it or if forced. Returns whether any was freed.
  bool reclaim(vm::Thread& thread, bool forced);

  // For the collector. Code keeps nothing alive that could otherwise be unloaded, unless it is running.
  void visitRoots(gc::SlotVisitor& visitor, gc::RootSet set);
  bool visitConditionalRoots(gc::SlotVisitor& visitor);
  // Code is freed in two steps. The first needs a stopped world, and the second a vm::MetadataTurn.
  void detachUnloading();
  void freeDetached(vm::FunctionRef<void()> betweenSteps);

 private:
  // Retires code that is not at fault, so that its method is compiled again as readily as before.
  void withdraw(vm::CompiledMethod& code) VM_REQUIRES(codeLock);
  using FindCode = vm::FunctionRef<std::vector<vm::CompiledMethod*>()>;

  void invalidate(vm::Thread& thread, FindCode findBroken);
  // The caller has counted this in invalidationsUnderWay_.
  void stopAndInvalidate(vm::Thread& thread, vm::FunctionRef<void()> change, FindCode findBroken);
  void detachIf(vm::FunctionRef<bool(vm::CompiledMethod&)> isDead) VM_REQUIRES(codeLock);

  std::vector<std::unique_ptr<vm::CompiledMethod>> all_ VM_GUARDED_BY(codeLock);
  std::vector<vm::CompiledMethod*> young_ VM_GUARDED_BY(codeLock);      // all that may refer to young objects
  std::vector<vm::CompiledMethod*> unvisited_ VM_GUARDED_BY(codeLock);  // in marking: all whose loaders are in doubt
  std::vector<std::unique_ptr<vm::CompiledMethod>> detached_ VM_GUARDED_BY(codeLock);
  Dependencies dependencies_ VM_GUARDED_BY(codeLock);
  size_t retiredBytes_ = 0;
  size_t retiredBytesInUse_ = 0;  // that the last attempt could not free, as when parked virtual threads use them
  int invalidationsUnderWay_ VM_GUARDED_BY(codeLock) = 0;
};

}  // namespace jit
