#include "jit/runtime/installed_code.h"

#include "hooks/hooks.h"
#include "hooks/jit_events.h"
#include "jit/runtime/deoptimizer.h"
#include "jit/x64/stubs.h"
#include "port/thread.h"
#include "vm/model/class.h"
#include "vm/model/global_roots.h"
#include "vm/model/loader.h"
#include "vm/model/members.h"
#include "vm/model/thread_list.h"
#include "vm/stack/physical_cursor.h"
#include "vm/stack/thread_roots.h"

namespace jit {
namespace {

bool isReached(const vm::CompiledMethod& code) {
  return std::all_of(code.loaders.begin(), code.loaders.end(),
                     [](const vm::Loader* loader) { return loader->isReached; });
}

bool refersToYoungObject(vm::CompiledMethod& code) {
  struct Finder final : gc::SlotVisitor {
    void visit(gc::Object*& slot) override { found |= !gc::isOld(slot); }
    void visit(gc::CompressedRef& slot) override { found |= !gc::isOld(slot.get()); }
    bool found = false;
  } finder;
  code.visitReferences(finder);
  return finder.found;
}

// A frame that has stopped at an allocation cannot deoptimise there. It would go on in the invalid code until its next
// poll or call, so invalidation must wait for it.
bool isAllocatingInInvalidCode(const vm::Thread& thread) {
  if (thread.stack.exitSp == 0) return false;
  const vm::PhysicalCursor newest(thread);
  return newest.isCompiled() && newest.compiled().code().isInvalid && newest.site()->kind == vm::SiteKind::Allocation;
}

}  // namespace

vm::CompiledMethod* InstalledCode::find(const MethodProfile& profile, int loopBci) {
  vm::CompiledMethod* best = nullptr;
  for (vm::CompiledMethod* code : profile.code) {
    if (code->loopBci == loopBci &&
        (best == nullptr || std::pair(code->tier, code->round) >= std::pair(best->tier, best->round)))
      best = code;
  }
  return best;
}

void InstalledCode::chooseEntry(MethodProfile& profile) {
  const vm::CompiledMethod* best = find(profile, vm::CompiledMethod::kNoLoop);
  if (profile.method.entry == vm::MethodEntry::Leaf) {
    vm::publish(profile.method.compiledEntry, best != nullptr ? best->code.data() : stubs().interpret);
  } else {
    best != nullptr ? profile.method.useCompiledCode(best->code.data()) : profile.method.useInterpreter();
  }
}

vm::CompiledMethod* InstalledCode::install(Compilation& compilation, MachineCode& machineCode) {
  const port::LockGuard guard(codeLock);
  if (compilation.isOutdated || !Dependencies::stillHold(compilation)) return nullptr;
  // Another thread may have compiled a later round meanwhile.
  const vm::CompiledMethod* rival = find(MethodProfile::of(compilation.method), compilation.loopBci);
  if (compilation.isHot() && rival != nullptr && rival->round >= compilation.round) return nullptr;
  auto code = std::make_unique<vm::CompiledMethod>(&compilation.method, compilation.loopBci, compilation.tier);
  if (!vm::code_cache::place(*code, machineCode.bytes.size())) {
    compilation.failure = "the code cache is full";
    return nullptr;
  }
  machineCode.copyTo(code->code.data());
  for (const auto [offset, index] : machineCode.references) {
    const gc::CompressedRef reference = gc::CompressedRef::of(compilation.constants[index]);
    std::memcpy(&code->code[offset], &reference, sizeof reference);
    code->referenceOffsets.push_back(offset);
  }
  for (const uint32_t index : machineCode.constants)
    code->constants.push_back(gc::CompressedRef::of(compilation.constants[index]));
  code->isProbing = compilation.isProbing;
  code->round = compilation.round;
  code->meters = compilation.meters;
  code->frameBytes = machineCode.frameBytes;
  code->prologueBytes = machineCode.prologueBytes;
  code->debugInfo = std::move(machineCode.debugInfo);
  code->loaders = compilation.loaders;
  code->bodies = compilation.bodies;
  vm::publish(code->instructionBytes, machineCode.instructionBytes);
  dependencies_.add(compilation, *code);
  MethodProfile& profile = MethodProfile::of(compilation.method);
  // The first optimised code stays, to fall back on when a speculation of the later code fails.
  if (vm::CompiledMethod* earlier = find(profile, compilation.loopBci);
      earlier != nullptr && earlier->round > 0 && compilation.isHot())
    withdraw(*earlier);
  profile.code.push_back(code.get());
  if (compilation.loopBci < 0) chooseEntry(profile);
  if (refersToYoungObject(*code)) young_.push_back(code.get());
  return all_.emplace_back(std::move(code)).get();
}

void InstalledCode::retire(vm::CompiledMethod& code) {
  if (!code.isRetired) ++MethodProfile::of(*code.method).recompilations;
  withdraw(code);
}

void InstalledCode::withdraw(vm::CompiledMethod& code) {
  if (std::exchange(code.isRetired, true)) return;
  MethodProfile& profile = MethodProfile::of(*code.method);
  std::erase(profile.code, &code);
  retiredBytes_ += code.code.size();
  if (code.loopBci < 0) chooseEntry(profile);
}

void InstalledCode::invalidate(vm::Thread& thread, FindCode findBroken) {
  {
    const port::LockGuard guard(codeLock);
    // Code that another thread is still invalidating is no longer found as broken, but it may still be running.
    if (findBroken().empty() && invalidationsUnderWay_ == 0) return;
    ++invalidationsUnderWay_;
  }
  stopAndInvalidate(
      thread, [] {}, findBroken);
}

void InstalledCode::changeCode(vm::Thread& thread, vm::FunctionRef<void()> change,
                               vm::FunctionRef<bool(const vm::CompiledMethod&)> isOutdated) {
  {
    const port::LockGuard guard(codeLock);
    ++invalidationsUnderWay_;
  }
  stopAndInvalidate(thread, change, [&] {
    codeLock.assertHeld();
    std::vector<vm::CompiledMethod*> outdated;
    for (const auto& code : all_) {
      if (code->isInvalid || !isOutdated(*code)) continue;
      withdraw(*code);
      outdated.push_back(code.get());
    }
    return outdated;
  });
}

void InstalledCode::stopAndInvalidate(vm::Thread& thread, vm::FunctionRef<void()> change, FindCode findBroken) {
  for (bool isFirstStop = true;; isFirstStop = false) {
    bool mustWait = false;
    {
      const vm::StoppedWorld stopped(thread);
      if (isFirstStop) change();
      const port::LockGuard guard(codeLock);
      for (vm::CompiledMethod* code : isFirstStop ? findBroken() : std::vector<vm::CompiledMethod*>()) {
        if (std::exchange(code->isInvalid, true)) continue;
        retire(*code);
        dependencies_.remove(*code);
        patchCallsToDeoptimize(*code);
      }
      vm::forEachThread([&](vm::Thread& other) { mustWait |= &other != &thread && isAllocatingInInvalidCode(other); });
      if (!mustWait) --invalidationsUnderWay_;
    }
    if (!mustWait) return;
    const vm::SafeRegion safe(thread);
    port::sleepNanos(100'000);
  }
}

void InstalledCode::classAdded(vm::Thread& thread, const vm::Class& type) {
  invalidate(thread, [&] {
    codeLock.assertHeld();
    return dependencies_.brokenBy(type);
  });
}

void InstalledCode::callSiteChanged(vm::Thread& thread, vm::Handle<vm::Object> callSite) {
  invalidate(thread, [&] {
    codeLock.assertHeld();
    return dependencies_.brokenBy(callSite.operator->());
  });
}

void InstalledCode::detachIf(vm::FunctionRef<bool(vm::CompiledMethod&)> isDead) {
  for (std::unique_ptr<vm::CompiledMethod>& code : all_) {
    if (code->isOnStack || !isDead(*code) || code->token() != nullptr) continue;
    // Nothing calls the method of an unloaded class, so its entry can stay as it is.
    if (code->isRetired || code->method->version().loader->isReached) {
      retire(*code);
      retiredBytes_ -= code->code.size();
    }
    code->isDead = code->isInvalid = true;
    hooks::Hooks::fire(
        hooks::CodeFreed{reinterpret_cast<uintptr_t>(code->code.data()), static_cast<uint32_t>(code->code.size())});
    vm::code_cache::hide(*code);
    detached_.push_back(std::move(code));
  }
  std::erase(all_, nullptr);
  std::erase_if(young_, [](const vm::CompiledMethod* code) { return code->isDead; });
  vm::publish(retiredBytesInUse_, retiredBytes_);
}

void InstalledCode::freeDetached(vm::FunctionRef<void()> betweenSteps) {
  for (;; betweenSteps()) {
    const port::LockGuard guard(codeLock);
    if (detached_.empty()) return;
    vm::CompiledMethod& code = *detached_.back();
    dependencies_.remove(code);
    if (code.tokenSlot != nullptr) vm::deleteGlobalHandle(vm::Handle<vm::Object>(code.tokenSlot));
    vm::code_cache::release(code);
    detached_.pop_back();
  }
}

bool InstalledCode::reclaim(vm::Thread& thread, bool forced) {
  constexpr size_t kWorthStopping = size_t{2} << 20;
  if (vm::acquire(retiredBytes_) <
      (forced ? 1 : vm::acquire(retiredBytesInUse_) + std::max(kWorthStopping, vm::code_cache::usedBytes() / 4)))
    return false;
  const size_t usedBefore = vm::code_cache::usedBytes();
  {
    const vm::StoppedWorld stopped(thread);
    const port::LockGuard guard(codeLock);
    for (const auto& code : all_) code->isOnStack = false;
    vm::forEachThread([](const vm::Thread& each) { vm::markCodeOf(each); });
    detachIf([](const vm::CompiledMethod& code) { return code.isRetired; });
  }
  freeDetached([&] { thread.pollSafepoint(); });
  return vm::code_cache::usedBytes() < usedBefore;
}

void InstalledCode::visitRoots(gc::SlotVisitor& visitor, gc::RootSet set) {
  const port::LockGuard guard(codeLock);
  if (set == gc::RootSet::Young) {
    std::erase_if(young_, [](vm::CompiledMethod* code) { return !refersToYoungObject(*code); });
    for (vm::CompiledMethod* code : young_) code->visitReferences(visitor);
    return;
  }
  if (set == gc::RootSet::All) {
    for (const auto& code : all_) code->visitReferences(visitor);
    return;
  }
  unvisited_.clear();
  for (const auto& code : all_) {
    code->isOnStack = false;
    code->rootsVisited = code->loaders.empty();
    code->rootsVisited ? code->visitReferences(visitor) : unvisited_.push_back(code.get());
  }
}

bool InstalledCode::visitConditionalRoots(gc::SlotVisitor& visitor) {
  const port::LockGuard guard(codeLock);
  return std::erase_if(unvisited_, [&](vm::CompiledMethod* code) {
           if (!code->isOnStack && !isReached(*code)) return false;
           for (vm::Loader* loader : code->loaders) vm::markLoader(*loader, visitor);
           code->visitReferences(visitor);
           return code->rootsVisited = true;
         }) != 0;
}

void InstalledCode::detachUnloading() {
  const port::LockGuard guard(codeLock);
  detachIf([](const vm::CompiledMethod& code) { return code.isRetired || !code.rootsVisited; });
}

}  // namespace jit
