// The inspector's commands for locks, and the threads that hold them or wait for them.
#include <deque>
#include <set>

#include "ddr/inspect/commands.h"
#include "ddr/inspect/virtual_threads.h"

namespace ddr {
namespace {

// A platform thread, or an unmounted virtual thread. A mounted virtual thread locks with its carrier's id and waits in
// its carrier's place, so the two are one Locker.
struct Locker {
  std::string name;
  uint64_t blockedOn;  // an object, or 0
  uint64_t waitingOn;
};

// Finds the owners of locks and the threads that wait for them. An object's header has the id of the platform thread
// that owns its lock. All unmounted virtual threads share one id, so there the owner is the thread whose stack image
// lists the object.
class Locks {
 public:
  explicit Locks(const Invocation& call) : heap(call.target, call.report), target_(call.target) {
    for (const Value& thread : allThreads(call.target, call.report))
      call.report.attempt([&] { addPlatform(thread, call.report); });
    for (uint64_t thread : allVirtualThreads(call.target, heap, call.report))
      call.report.attempt([&] { addVirtual(thread); });
  }

  [[nodiscard]] const Locker* ownerOf(uint64_t object) const {
    auto platform = byLockId_.find(target_.at("gc::Object", object)["lockOwner"].number());
    if (platform != byLockId_.end()) return platform->second;
    auto unmounted = unmountedOwners_.find(object);
    return unmounted == unmountedOwners_.end() ? nullptr : unmounted->second;
  }

  HeapView heap;
  std::deque<Locker> lockers;
  std::multimap<uint64_t, const Locker*> waitersByObject;

 private:
  static uint64_t objectOf(const Value& monitor) { return monitor.number() == 0 ? 0 : monitor["object"].number(); }

  const Locker* add(Locker locker) {
    const Locker& added = lockers.emplace_back(std::move(locker));
    for (uint64_t object : std::set{added.blockedOn, added.waitingOn}) {
      if (object != 0) waitersByObject.emplace(object, &added);
    }
    return &added;
  }

  void addPlatform(const Value& thread, Report& report) {
    const uint64_t id = thread["lockId"].number();
    std::string name = "?";
    report.attempt([&] {
      name = heap.threadName(thread);
      if (uint64_t carried = virtualThreadOn(thread)) name = virtualThreadName(heap, carried) + " on " + name;
    });
    byLockId_[id] = add({name, objectOf(threadField(thread, "locking", "blockedOn")),
                         objectOf(threadField(thread, "locking", "waitingOn"))});
  }

  void addVirtual(uint64_t thread) {
    const std::optional<StackImageView> image = stackImageOf(target_, heap, thread);
    if (!image) return;
    const Value waiter = image->waiter();
    const bool waits = waiter.number() != 0;
    const std::vector<uint64_t> locked = image->lockedObjects();
    if (!waits && locked.empty()) return;
    const Locker* locker = add({virtualThreadName(heap, thread), waits ? objectOf(waiter["blockedOn"]) : 0,
                                waits ? objectOf(waiter["waitingOn"]) : 0});
    for (uint64_t object : locked) {
      if (object != locker->waitingOn && object != locker->blockedOn) unmountedOwners_[object] = locker;
    }
  }

  const Target& target_;
  std::map<uint64_t, const Locker*> byLockId_;
  std::map<uint64_t, const Locker*> unmountedOwners_;  // by object
};

// The monitors in the monitor table. Empty if the VM was built without debug information, since the table's type is
// private to a source file.
std::vector<Value> tabledMonitors(const Invocation& call) {
  constexpr const char* kBucket = "vm__monitors_cpp__Bucket";
  std::vector<Value> monitors;
  if (!call.target.structures().contains(kBucket)) return monitors;
  for (const Value& bucket : arrayOf(call.target.global("monitorTable", "std::span"), kBucket)) {
    for (const Value& chain :
         bucket.has("chains") ? arrayOf(bucket["chains"], "vm::Monitor*") : std::vector{bucket["first"]}) {
      for (const Value& monitor : linkedList(chain, "next", call.report)) monitors.push_back(monitor);
    }
  }
  return monitors;
}

}  // namespace

// The table comes first, since it is still there when the heap cannot be walked.
void showMonitors(const Invocation& call) {
  Locks locks(call);
  auto showLock = [&](uint64_t object, const char* kind, uint64_t entriesInMonitor) {
    const Locker* owner = locks.ownerOf(object);
    uint64_t entries = owner == nullptr ? 0 : call.target.at("gc::Object", object)["lockRecursions"].number() + 1;
    call.report.add({{"object", locks.heap.describe(object)},
                     {"lock", kind},
                     {"owner", owner == nullptr ? "none" : owner->name},
                     {"entries", entries + entriesInMonitor}});
    for (auto [waiter, end] = locks.waitersByObject.equal_range(object); waiter != end; ++waiter)
      call.report.add({{waiter->second->blockedOn == object ? "blocked" : "waiting", waiter->second->name}}, 1);
  };
  std::set<uint64_t> inTable;
  for (const Value& monitor : tabledMonitors(call)) {
    call.report.attempt([&] {
      showLock(*inTable.insert(monitor["object"].number()).first, "inflated", monitor["extraRecursions"].number());
    });
  }
  const Memory& memory = call.target.memory();
  uint64_t ownerOffset = call.target.offsetOf("gc::Object", "lockOwner");
  uint64_t flagsOffset = call.target.offsetOf("gc::Object", "flags");
  uint64_t inflated = call.target.constant("gc::Constants", "kInflatedFlag");
  locks.heap.forEachObject([&](uint64_t object, const HeapView::Type& /*type*/, uint64_t /*bytes*/) {
    bool isInflated = (memory.at<uint8_t>(object + flagsOffset) & inflated) != 0;
    if ((isInflated || memory.at<uint16_t>(object + ownerOffset) != 0) && !inTable.contains(object))
      call.report.attempt([&] { showLock(object, isInflated ? "inflated" : "flat", 0); });
  });
}

// Finds the cycles of the wait-for graph. A thread is blocked on at most one lock, so it has at most one outgoing edge.
void findDeadlock(const Invocation& call) {
  Locks locks(call);
  auto blockerOf = [&](const Locker* thread) {
    return thread->blockedOn == 0 ? nullptr : locks.ownerOf(thread->blockedOn);
  };
  std::set<const Locker*> explored;
  uint64_t cycles = 0;
  for (const Locker& first : locks.lockers) {
    call.report.attempt([&] {
      std::set<const Locker*> path;
      const Locker* thread = &first;
      for (; thread != nullptr && explored.insert(thread).second; thread = blockerOf(thread)) path.insert(thread);
      if (!path.contains(thread)) return;
      call.report.add({{"deadlock", ++cycles}});
      for (; path.erase(thread) != 0; thread = blockerOf(thread)) {
        call.report.add({{"thread", thread->name},
                         {"wants", locks.heap.describe(thread->blockedOn)},
                         {"owner", blockerOf(thread)->name}},
                        1);
      }
    });
  }
  if (cycles == 0) call.report.add({{"deadlock", "none"}});
}

}  // namespace ddr
