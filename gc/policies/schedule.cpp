#include "gc/policies/schedule.h"

namespace gc {
namespace {

constexpr int64_t kNapNanos = 400'000;
constexpr int64_t kStepNanos = 4 * port::kNanosPerMilli;
constexpr int64_t kLongestStressedStepNanos = 200'000;

}  // namespace

Schedule::Schedule(Policy& policy, BackgroundThread& thread, std::function<bool()> isWanted,
                   std::function<bool()> isPauseCheap)
    : policy_(policy),
      thread_(thread),
      isWanted_(std::move(isWanted)),
      isPauseCheap_(std::move(isPauseCheap)),
      goal_(policy.settings()),
      isStressed_(policy.settings().stressesConcurrency) {}

bool Schedule::proceed() {
  thread_.poll();
  return isWanted_() && !thread_.isQuitting();
}

bool Schedule::repeat(const std::function<bool()>& step) {
  while (proceed()) {
    if (!step()) return true;
  }
  return false;
}

// At a good moment the program has run for twice as long as the last pause took, and the pause is cheap. Such a moment
// may never come, so each demand lapses in time.
bool Schedule::awaitMoment(const std::function<bool()>& step) {
  constexpr int64_t kLongestWaitForRestNanos = 10 * port::kNanosPerMilli;
  constexpr int64_t kLongestWaitNanos = 50 * port::kNanosPerMilli;
  const int64_t start = port::monotonicNanos();
  for (; repeat(step); thread_.sleep(kNapNanos)) {
    const int64_t now = port::monotonicNanos();
    const Policy::PauseTimes last = policy_.lastPause();
    const bool isRested = now - last.endNanos >= 2 * last.nanos || now - start >= kLongestWaitForRestNanos;
    if (isHurrying() || (isRested && (isStressed_ || isPauseCheap_())) || now - start >= kLongestWaitNanos) return true;
  }
  return false;
}

bool Schedule::pause(const char* reason, const std::function<void()>& work) {
  return pauseInTurn(Policy::Turn(policy_.client(), thread_.self()), reason, work);
}

bool Schedule::pauseToScavenge(const char* reason, const std::function<void()>& work) {
  const Policy::Turn turn(policy_.client(), thread_.self());
  policy_.prepareScavenge(turn);
  return pauseInTurn(turn, reason, work);
}

bool Schedule::pauseInTurn(const Policy::Turn& turn, const char* reason, const std::function<void()>& work) {
  if (!isWanted_() || thread_.isQuitting()) return false;
  const int64_t processorStart = thread_.processorNanos();
  policy_.runInPause(turn, hooks::PauseCause::Concurrent, reason, [&] {
    pauseStartNanos_ = port::monotonicNanos();
    work();
  });
  processorNanosInPauses_ += thread_.processorNanos() - processorStart;
  return isWanted_();
}

int64_t Schedule::incrementDeadline() {
  if (isStressed_) return stepDeadline();
  return std::max(pauseStartNanos_ + goal_.incrementNanos(), port::monotonicNanos() + goal_.incrementNanos() / 2);
}

int64_t Schedule::stepDeadline() {
  return port::monotonicNanos() + (isStressed_ ? thread_.randomBelow(kLongestStressedStepNanos) : kStepNanos);
}

void Schedule::letWait(Mutator& mutator) {
  const int64_t start = port::monotonicNanos();
  if (!isHurrying()) thread_.wake();
  lastWaitNanos_ = start;
  const Waiting waiting(policy_.client(), mutator);
  port::sleepNanos(kNapNanos);
  pacedNanos_ += port::monotonicNanos() - start;
}

bool Schedule::isHurrying() const { return port::monotonicNanos() - lastWaitNanos_ < 2 * kStepNanos; }

void Schedule::beginPhase(hooks::ConcurrentPhase phase) {
  phase_ = {phase, port::monotonicNanos(), workNanos(), 0};
  hooks::Hooks::fire(hooks::ConcurrentPhaseStarted{phase});
}

void Schedule::endPhase(uint64_t bytes) {
  if (!phase_) return;
  const hooks::ConcurrentPhaseEnded start = *phase_;
  phase_.reset();
  hooks::Hooks::fire(hooks::ConcurrentPhaseEnded{start.phase, port::monotonicNanos() - start.nanos,
                                                 workNanos() - start.workNanos, bytes});
}

}  // namespace gc
