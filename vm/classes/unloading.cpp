#include "vm/classes/unloading.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "gc/heap.h"
#include "port/address_map.h"
#include "vm/classes/loader_constraints.h"
#include "vm/model/loader.h"
#include "vm/model/vm.h"
#include "vm/runtime/modules.h"
#include "vm/upcalls/compiler.h"

namespace vm {
namespace {

constexpr size_t kLeastGrowth = size_t{48} << 20;
constinit std::atomic<size_t> collectionThreshold = kLeastGrowth;

constinit port::Mutex turnLock{port::LockRank::JitTurn};
constinit int sharedTurns VM_GUARDED_BY(turnLock) = 0;
constinit port::Condition noSharedTurns;
// A pause adds to these. A thread that holds the lock, while nobody has a shared turn, takes them while it is Running.
constinit Loader* unloadedLoaders = nullptr;
constinit std::atomic<bool> isFreeingDue = false;

size_t nextThreshold() {
  const size_t inUse = metadataBytesInUse();
  return inUse + std::min(std::max(inUse / 2, kLeastGrowth), (port::kMetadataRange.size() - inUse) / 2);
}

// No safepoint follows the last test. So if the caller then unlocks, the maker of any later pause finds the lock free.
void freeUnloaded(FunctionRef<void()> betweenSteps) VM_REQUIRES(turnLock) {
  while (isFreeingDue.exchange(false)) {
    Loader* loader = std::exchange(unloadedLoaders, nullptr);
    if (loader != nullptr && theVm.compiler != nullptr) theVm.compiler->forgetUnloaded(betweenSteps);
    while (loader != nullptr) {
      Loader& dead = *std::exchange(loader, loader->next);
      dead.symbols.release();
      dead.arena.release();
      betweenSteps();
    }
    collectionThreshold = nextThreshold();
  }
}

}  // namespace

gc::Client::Unloaded unloadClasses() {
  const std::span<Loader* const> dead = unreachedLoaders();
  gc::Client::Unloaded counts{static_cast<uint32_t>(unloadableLoaderCount()), static_cast<uint32_t>(dead.size())};
  if (!dead.empty() && theVm.compiler != nullptr) theVm.compiler->loadersUnloading();
  // Modules and constraints name only real loaders, and not those of hidden classes and versions.
  if (std::ranges::any_of(dead, [](const Loader* loader) { return loader->host == loader; })) {
    forgetUnloadedModules();
    forgetUnloadedConstraints();
  }
  const uint64_t before = classCounts().unloaded;
  detachUnreachedLoaders(unloadedLoaders);
  counts.classes = classCounts().unloaded - before;
  isFreeingDue = true;
  return counts;
}

static void lockTurns(Thread& thread) VM_THREAD_SAFETY(no_thread_safety_analysis) {
  if (turnLock.tryLock()) return;
  const SafeRegion safe(thread);
  turnLock.lock();
}

MetadataTurn::MetadataTurn(Thread& thread, Kind kind) VM_THREAD_SAFETY(no_thread_safety_analysis)
    : thread_(thread), kind_(kind) {
  thread.compiler.defersSuspension = true;
  lockTurns(thread);
  while (sharedTurns > 0 && (isFreeingDue || kind == Kind::Alone)) {
    const SafeRegion safe(thread);
    noSharedTurns.wait(turnLock);
  }
  if (sharedTurns == 0) freeUnloaded([&] { thread.pollSafepoint(); });
  if (kind == Kind::Alone) return;
  ++sharedTurns;
  turnLock.unlock();
}

MetadataTurn::~MetadataTurn() VM_THREAD_SAFETY(no_thread_safety_analysis) {
  if (kind_ == Kind::Shared) {
    lockTurns(thread_);
    --sharedTurns;
  }
  if (sharedTurns == 0) {
    freeUnloaded([&] { thread_.pollSafepoint(); });
    noSharedTurns.notifyAll();
  }
  turnLock.unlock();
  thread_.compiler.defersSuspension = false;
  thread_.pollSafepoint();
}

void freeUnloadedClassesUnlessBusy(FunctionRef<void()> betweenSteps) {
  if (!isFreeingDue || !turnLock.tryLock()) return;
  if (sharedTurns == 0) freeUnloaded(betweenSteps);
  turnLock.unlock();
}

// The collection may only have started when this returns. So the threshold rises at once, as if all were live, and is
// set again when the dead classes have been freed.
void collectIfMetadataHasGrown(Thread& thread) {
  size_t threshold = collectionThreshold;
  if (metadataBytesInUse() >= threshold && collectionThreshold.compare_exchange_strong(threshold, nextThreshold()))
    theVm.heap->collect(thread, gc::CollectionReason::Background);
}

}  // namespace vm
