// The barrier that one thread issues for all the others (port/thread.h). A processor executes a full barrier whenever
// it takes an interrupt or changes threads, so each method here makes all the process's processors do one or the other.
#include <cpuid.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "port/check.h"
#include "port/sync.h"
#include "port/thread.h"
#include "port/virtual_memory.h"

namespace port {
namespace {

// A seccomp filter may refuse the call, from the start or from any later time.
constinit std::atomic<bool> isCallRefused = false;

bool callKernel(int command) {
  if (!isCallRefused && syscall(SYS_membarrier, command, 0, 0) == 0) return true;
  isCallRefused = true;
  return false;
}

// When a written page loses its write access, the kernel interrupts each processor that may have the old entry in its
// translation buffer. The mapping is shared only so that it never merges with a neighbour.
bool revokePage() {
  static constinit Mutex lock{LockRank::BarrierPage};
  static void* const kPage = mmap(nullptr, kPageSize, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const LockGuard guard(lock);
  if (kPage == MAP_FAILED || mprotect(kPage, kPageSize, PROT_READ | PROT_WRITE) != 0) return false;
  __atomic_fetch_add(static_cast<int*>(kPage), 1, __ATOMIC_SEQ_CST);
  return mprotect(kPage, kPageSize, PROT_NONE) == 0;
}

// AMD's instruction INVLPGB empties the translation buffers of other processors without interrupting them.
bool mayRevokeWithoutInterrupts() {
  constexpr unsigned kFeatureLeaf = 0x8000'0008;
  constexpr unsigned kInvlpgb = 1 << 3;
  unsigned features = 0;
  unsigned unused = 0;
  return __get_cpuid(kFeatureLeaf, &unused, &features, &unused, &unused) != 0 && (features & kInvlpgb) != 0;
}

// Runs on each processor in turn, which makes the thread that was there leave it. The kernel refuses those that the
// process cannot use.
bool visitProcessors() {
  constexpr size_t kSets = 8;  // a bit for each of the 8,192 processors that Linux can have
  static const long kProcessors = sysconf(_SC_NPROCESSORS_CONF);
  cpu_set_t original[kSets];
  if (sched_getaffinity(0, sizeof original, original) != 0) return false;
  for (long processor = 0; processor < kProcessors; ++processor) {
    cpu_set_t one[kSets] = {};
    CPU_SET_S(processor, sizeof one, one);
    sched_setaffinity(0, sizeof one, one);
  }
  return sched_setaffinity(0, sizeof original, original) == 0;
}

}  // namespace

void prepareProcessWideBarrier() {
  [[maybe_unused]] static const bool kIsRegistered = callKernel(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

void processWideBarrier() {
  prepareProcessWideBarrier();
  if (callKernel(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) return;
  static const bool kMustVisit = mayRevokeWithoutInterrupts();
  if (kMustVisit ? visitProcessors() : revokePage()) return;
  exhausted("cannot stop threads, because the system refuses both membarrier and {}",
            kMustVisit ? "sched_setaffinity" : "mprotect");
}

}  // namespace port
