// One line for each pause, on standard output:
//   [0.412s] GC(7) scavenge (nursery full) 9.8M->5.9M(18.0M) 0.731ms
#include <fmt/core.h>

#include "gc/log/listeners.h"
#include "port/file.h"
#include "port/time.h"

namespace gc {
namespace {

double megabytes(size_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

class LineLog final : public VerboseLog {
 public:
  void close() override {}

  void on(const hooks::PauseStarted& event) {
    work_.clear();
    cause_ = event.cause == hooks::PauseCause::NurseryFull ? "nursery full" : "tenure full";
    if (event.cause == hooks::PauseCause::Requested) cause_ = event.reason;
    isForAllocation_ = event.bytesRequested != 0;
  }

  void on(const hooks::CycleStarted& event) {
    if (work_.empty()) usedBefore_ = event.occupancy.used();
    work_ += work_.empty() ? "" : ", ";
    work_ += event.kind == hooks::CycleKind::Scavenge ? "scavenge" : "global";
  }

  void on(const hooks::ScavengeEscalated& event) { cause_ += fmt::format("; {}", event.reason); }
  void on(const hooks::CompactionEnded& /*event*/) { work_ += " with compaction"; }
  void on(const hooks::CycleEnded& event) { after_ = event.occupancy; }

  void on(const hooks::PauseEnded& event) {
    port::writeOutput(fmt::format("[{:.3f}s] GC({}) {} ({}) {:.1f}M->{:.1f}M({:.1f}M) {:.3f}ms{}\n",
                                  static_cast<double>(port::monotonicNanos() - startNanos_) / port::kNanosPerSecond,
                                  pauses_++, work_, cause_, megabytes(usedBefore_), megabytes(after_.used()),
                                  megabytes(after_.total()), static_cast<double>(event.nanos) / port::kNanosPerMilli,
                                  isForAllocation_ && !event.allocationSatisfied ? ", out of memory" : ""));
  }

 private:
  int64_t startNanos_ = port::monotonicNanos();
  uint64_t pauses_ = 0;
  std::string work_;
  std::string cause_;
  bool isForAllocation_ = false;
  size_t usedBefore_ = 0;
  hooks::HeapOccupancy after_{};
  Subscriptions<hooks::PauseStarted, hooks::CycleStarted, hooks::ScavengeEscalated, hooks::CompactionEnded,
                hooks::CycleEnded, hooks::PauseEnded>
      subscriptions_{*this};
};

}  // namespace

std::unique_ptr<VerboseLog> startLineLog() { return std::make_unique<LineLog>(); }

}  // namespace gc
