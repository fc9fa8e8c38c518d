// The inspector's commands for threads, their stacks and their locks.
#include <set>

#include "ddr/inspect/commands.h"

namespace ddr {
namespace {

void showFrames(const Invocation& call, bool withSlots) {
  HeapView heap(call.target, call.report);
  for (const Value& thread : allThreads(call.target, call.report)) {
    std::string name = "?";
    call.report.attempt([&] { name = heap.threadName(thread); });
    if (!call.selects(name) && !call.selects(hex(thread.address()))) continue;
    call.report.add({{"thread", name}, {"address", hex(thread.address())}});
    for (const JavaFrame& frame : framesOf(call.target, thread, call.report)) {
      call.report.attempt([&] {
        std::vector<Cell> cells{
            {"at", methodName(call.target, frame.method)}, {"bci", frame.bci}, {"kind", frame.kind}};
        if (int line = lineNumber(call.target, frame.method, frame.bci); line >= 0)
          cells.insert(cells.begin() + 1, {"line", line});
        call.report.add(cells, 1);
      });
      for (size_t i = 0; withSlots && i < frame.slots.size(); ++i) {
        call.report.add({{"slot", frame.slots[i].name},
                         {"value", frame.slots[i].bits ? heap.describe(*frame.slots[i].bits) : "none"}},
                        2);
      }
    }
  }
}

// Finds the owners of locks and the threads that wait for them. A lock's owner is always in the object's header.
class Locks {
 public:
  explicit Locks(const Invocation& call) : heap(call.target, call.report), target_(call.target) {
    for (const Value& thread : allThreads(call.target, call.report)) {
      call.report.attempt([&] { threadsById.emplace(thread["lockId"].number(), thread); });
    }
  }

  [[nodiscard]] const Value* ownerOf(uint64_t object) const {
    auto found = threadsById.find(target_.at("gc::Object", object)["lockOwner"].number());
    return found == threadsById.end() ? nullptr : &found->second;
  }

  // The object that the thread is blocked or waiting on, or 0. `how` is "blockedOn" or "waitingOn".
  static uint64_t objectOf(const Value& thread, const char* how) {
    const Value monitor = threadField(thread, "locking", how);
    return monitor.number() == 0 ? 0 : monitor["object"].number();
  }

  HeapView heap;
  std::map<uint64_t, Value> threadsById;

 private:
  const Target& target_;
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

void showThreads(const Invocation& call) {
  HeapView heap(call.target, call.report);
  for (const Value& thread : allThreads(call.target, call.report)) {
    call.report.attempt([&] {
      std::vector<Cell> cells{{"thread", heap.threadName(thread)},
                              {"address", hex(thread.address())},
                              {"tid", threadField(thread, "identity", "osId").number()},
                              {"state", threadField(thread, "safepoint", "state").enumName()}};
      uint64_t object = thread["javaThread"].number();
      for (const Constant& status : call.target.structure("vm::JavaStatus").constants) {
        if (object != 0 && status.value == heap.field(object, "threadStatus"))
          cells.emplace_back("status", status.name);
      }
      call.report.add(cells);
    });
  }
}

void showStacks(const Invocation& call) { showFrames(call, false); }
void showStackSlots(const Invocation& call) { showFrames(call, true); }

// The table comes first, since it is still there when the heap cannot be walked.
void showMonitors(const Invocation& call) {
  Locks locks(call);
  auto showLock = [&](uint64_t object, const char* kind, uint64_t entriesInMonitor) {
    const Value* owner = locks.ownerOf(object);
    uint64_t entries = owner == nullptr ? 0 : call.target.at("gc::Object", object)["lockRecursions"].number() + 1;
    call.report.add({{"object", locks.heap.describe(object)},
                     {"lock", kind},
                     {"owner", owner == nullptr ? "none" : locks.heap.threadName(*owner)},
                     {"entries", entries + entriesInMonitor}});
    for (const auto& [id, thread] : locks.threadsById) {
      if (Locks::objectOf(thread, "blockedOn") == object)
        call.report.add({{"blocked", locks.heap.threadName(thread)}}, 1);
      if (Locks::objectOf(thread, "waitingOn") == object)
        call.report.add({{"waiting", locks.heap.threadName(thread)}}, 1);
    }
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
  auto blockerOf = [&](const Value* thread) {
    uint64_t object = Locks::objectOf(*thread, "blockedOn");
    return object == 0 ? nullptr : locks.ownerOf(object);
  };
  std::set<const Value*> explored;
  uint64_t cycles = 0;
  for (const auto& [id, first] : locks.threadsById) {
    call.report.attempt([&, start = &first] {
      std::set<const Value*> path;
      const Value* thread = start;
      for (; thread != nullptr && explored.insert(thread).second; thread = blockerOf(thread)) path.insert(thread);
      if (!path.contains(thread)) return;
      call.report.add({{"deadlock", ++cycles}});
      for (; path.erase(thread) != 0; thread = blockerOf(thread)) {
        call.report.add({{"thread", locks.heap.threadName(*thread)},
                         {"wants", locks.heap.describe(Locks::objectOf(*thread, "blockedOn"))},
                         {"owner", locks.heap.threadName(*blockerOf(thread))}},
                        1);
      }
    });
  }
  if (cycles == 0) call.report.add({{"deadlock", "none"}});
}

}  // namespace ddr
