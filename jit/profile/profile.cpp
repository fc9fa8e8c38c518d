#include "jit/profile/profile.h"

#include "vm/model/class.h"
#include "vm/model/loader.h"

namespace jit {
namespace {

port::Mutex registryLock{port::LockRank::JitProfiles};

std::vector<MethodProfile*>& registry() VM_REQUIRES(registryLock) {
  static auto* profiles = new std::vector<MethodProfile*>;
  return *profiles;
}

}  // namespace

bool isUnloading(const vm::Class& type) { return !type.loader->isPermanent && !type.loader->isReached; }

MethodProfile::MethodProfile(vm::Method& method)
    : BytecodeProfile(method, method), budgets(*method.arena().make<Budgets>()) {}

MethodProfile* MethodProfile::ifAny(const vm::Method& method) { return vm::acquire(method.profile); }

MethodProfile& MethodProfile::of(vm::Method& method) {
  if (MethodProfile* profile = ifAny(method)) return *profile;
  const port::LockGuard guard(registryLock);
  if (method.profile == nullptr) {
    registry().push_back(new MethodProfile(method));
    vm::publish(method.profile, registry().back());
  }
  return *ifAny(method);
}

void MethodProfile::purgeUnloading(vm::FunctionRef<void()> betweenSteps) {
  for (size_t index = 0;; betweenSteps()) {
    const port::LockGuard guard(registryLock);
    if (index == registry().size()) return;
    MethodProfile*& profile = registry()[index];
    if (isUnloading(profile->method.version())) {
      delete std::exchange(profile, registry().back());
      registry().pop_back();
    } else {
      profile->forgetUnloadingClasses();
      if (profile->asRoot_ != nullptr) profile->asRoot_->forgetUnloading();
      ++index;
    }
  }
}

CallerProfile& MethodProfile::asRoot() {
  const port::LockGuard guard(registryLock);
  if (asRoot_ == nullptr) asRoot_ = std::make_unique<CallerProfile>(method, method, 0);
  return *asRoot_;
}

CallerProfile* CallerProfile::findCallee(int bci, const vm::Method& callee) const {
  const port::LockGuard guard(registryLock);
  const auto found = std::ranges::find_if(
      callees_, [&](const auto& each) { return each->callBci_ == bci && &each->method == &callee; });
  return found != callees_.end() ? found->get() : nullptr;
}

CallerProfile& CallerProfile::ofCallee(int bci, vm::Method& callee) {
  if (CallerProfile* found = findCallee(bci, callee)) return *found;
  const port::LockGuard guard(registryLock);
  return *callees_.emplace_back(std::make_unique<CallerProfile>(callee, owner_, bci));
}

void CallerProfile::forgetUnloading() {
  forgetUnloadingClasses();
  std::erase_if(callees_, [](const auto& each) { return isUnloading(each->method.version()); });
  for (const auto& each : callees_) each->forgetUnloading();
}

// Compiled code may be counting meanwhile. It never names a dead class, so at worst a count is lost.
void BytecodeProfile::forgetUnloadingClasses() {
  for (const Site& site : sites_) {
    if (static_cast<Counter>(site.key & 3) != Counter::Types) continue;
    for (TypeProfile::Row& row : reinterpret_cast<TypeProfile*>(site.counters)->rows()) {
      const uint32_t seen = vm::acquire(row.type);
      if (seen != 0 && isUnloading(*vm::fromLowAddress<vm::Class>(seen))) row = {};
    }
  }
}

uint32_t* BytecodeProfile::makeCounters(Counter kind, int bci, size_t words) {
  const port::LockGuard guard(registryLock);
  const uint32_t key = keyOf(kind, bci);
  auto place = std::partition_point(sites_.begin(), sites_.end(), [=](const Site& site) { return site.key < key; });
  if (place == sites_.end() || place->key != key) {
    place = sites_.insert(place, {key, owner_.arena().makeArray<uint32_t>(words).data()});
  }
  return place->counters;
}

const uint32_t* BytecodeProfile::findCounters(Counter kind, int bci) const {
  const port::LockGuard guard(registryLock);
  const uint32_t key = keyOf(kind, bci);
  auto place = std::partition_point(sites_.begin(), sites_.end(), [=](const Site& site) { return site.key < key; });
  return place != sites_.end() && place->key == key ? place->counters : nullptr;
}

void BytecodeProfile::noteFailure(int bci, Reason reason) {
  const port::LockGuard guard(registryLock);
  if (failures_ == nullptr) vm::publish(failures_, owner_.arena().makeArray<uint8_t>(method.codeLength).data());
  failures_[bci] |= 1U << static_cast<unsigned>(reason);
}

bool BytecodeProfile::hasFailed(int bci, Reason reason) const {
  const uint8_t* failures = vm::acquire(failures_);
  return failures != nullptr && (failures[bci] >> static_cast<unsigned>(reason) & 1) != 0;
}

static uint64_t bitOfCall(const vm::Method& where, int bci) {
  return uint64_t{1} << static_cast<unsigned>(where.codeLength * 7 + bci) % 64;
}

void MethodProfile::noteIntrinsicFailure(const vm::Method& where, int bci) {
  const port::LockGuard guard(registryLock);
  vm::publish(failedIntrinsics_, failedIntrinsics_ | bitOfCall(where, bci));
}

bool MethodProfile::hasIntrinsicFailed(const vm::Method& where, int bci) const {
  return (vm::acquire(failedIntrinsics_) & bitOfCall(where, bci)) != 0;
}

}  // namespace jit
