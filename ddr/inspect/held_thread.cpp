#include "ddr/inspect/held_thread.h"

#include <bit>

#include "ddr/inspect/runtime_view.h"
#include "port/thread.h"
#include "port/time.h"

namespace ddr {
namespace {

constexpr auto kHeldThread = "threadHeldByInspector";
// A thread polls within microseconds once it has a processor, unless it is busy in the VM's own code.
constexpr int kMostTries = 500;

}  // namespace

HeldThread::HeldThread(const Target& target, const Value& thread) : target_(target), thread_(thread) {
  if (!target.memory().isLive() || !target.hasGlobal(kHeldThread)) return;
  const uint64_t global = target.global(kHeldThread, "U64").address();
  if (!target.memory().write(global, thread.address())) return;
  heldThreadAddress_ = global;
  // The VM's own changes to the poll word may undo the request, so it is repeated.
  for (int tries = 0; tries < kMostTries && askToStop() && !isSafe(); ++tries) port::sleepNanos(port::kNanosPerMilli);
  target.memory().forgetRecent();
}

HeldThread::~HeldThread() {
  if (heldThreadAddress_ != 0) static_cast<void>(target_.memory().write(heldThreadAddress_, uint64_t{0}));
}

// Compiled code tests the limit, and cannot enter a method while the limit is raised with no request to answer. So the
// request comes first, in case the inspector is killed between two writes. It comes last too, in case the VM has
// overwritten it meanwhile.
bool HeldThread::askToStop() const {
  const Memory& memory = target_.memory();
  const int byte = std::countr_zero(target_.constant("vm::Thread", "kInspectionRequest")) / 8;
  const uint64_t request = threadField(thread_, "safepoint", "poll").address() + byte;
  return memory.write(request, uint8_t{1}) &&
         memory.write(threadField(thread_, "safepoint", "pollLimit").address(), ~uint64_t{0}) &&
         memory.write(request, uint8_t{1});
}

bool HeldThread::isSafe() const {
  target_.memory().forgetRecent();
  return threadField(thread_, "safepoint", "state").enumName() == "Safe";
}

// The VM writes a core with no registers only while the world is stopped, and then its one running thread is the
// writer.
bool HeldThread::isStill() const {
  const Memory& memory = target_.memory();
  if (isSafe()) return true;
  if (memory.isLive()) return false;
  return !memory.hasRegisters() ||
         memory.registersOf(static_cast<int>(threadField(thread_, "identity", "osId").number())).has_value();
}

}  // namespace ddr
