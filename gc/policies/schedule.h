// How the thread of a concurrent collection shares time with the program: when it polls, when it rests, when it stops
// the world and for how long. It knows nothing of what the collection does.
#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "gc/policies/background_thread.h"
#include "gc/policies/pause_goal.h"
#include "gc/policies/policy.h"

namespace gc {

// The functions are for the collection's thread, unless their comments say otherwise.
class Schedule {
 public:
  // `isWanted` turns false if another thread's pause has aborted the collection. `isPauseCheap` says whether a pause
  // would have little to do now, apart from its own step.
  Schedule(Policy& policy, BackgroundThread& thread, std::function<bool()> isWanted,
           std::function<bool()> isPauseCheap);

  // A safepoint. These five return false if the collection is no longer wanted.
  bool proceed();
  // Repeats a short step until it returns false.
  bool repeat(const std::function<bool()>& step);
  // Waits for a good moment for a pause. `step` returns false when there is no work, and is kept up meanwhile.
  bool awaitMoment(const std::function<bool()>& step);
  bool pause(const char* reason, const std::function<void()>& work);
  // A pause whose work will scavenge.
  bool pauseToScavenge(const char* reason, const std::function<void()>& work);

  // In a pause: when an increment of work must stop. That leaves it some time, however late it starts.
  [[nodiscard]] int64_t incrementDeadline();
  // Beside the program: when a step should return, so that it can report its progress.
  [[nodiscard]] int64_t stepDeadline();

  // Any running mutator may wait for the collection, briefly, as at a safepoint. While one does, the collection
  // hurries: it no longer rests, and should use every thread.
  void letWait(Mutator& mutator);
  [[nodiscard]] bool isHurrying() const;
  // The time that mutators have waited since the last call.
  [[nodiscard]] int64_t takePacedNanos() { return pacedNanos_.exchange(0); }

  // These fire the events of a phase. The thread that aborts a collection may end one, and there need be none to end.
  void beginPhase(hooks::ConcurrentPhase phase);
  void endPhase(uint64_t bytes);

 private:
  bool pauseInTurn(const Policy::Turn& turn, const char* reason, const std::function<void()>& work);
  [[nodiscard]] int64_t workNanos() const { return thread_.processorNanos() - processorNanosInPauses_; }

  Policy& policy_;
  BackgroundThread& thread_;
  std::function<bool()> isWanted_;
  std::function<bool()> isPauseCheap_;
  PauseGoal goal_;
  bool isStressed_;
  int64_t pauseStartNanos_ = 0;
  int64_t processorNanosInPauses_ = 0;
  std::atomic<int64_t> lastWaitNanos_ = 0;
  std::atomic<int64_t> pacedNanos_ = 0;
  std::optional<hooks::ConcurrentPhaseEnded> phase_;  // with the clocks' readings at its start
};

}  // namespace gc
