#include "vm/recorder/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "hooks/listen_if.h"
#include "hooks/process_events.h"
#include "port/sync.h"
#include "vm/recorder/chunk_file.h"
#include "vm/recorder/descriptions.h"
#include "vm/recorder/event_types.h"
#include "vm/recorder/limits.h"
#include "vm/recorder/log.h"
#include "vm/recorder/samples.h"
#include "vm/recorder/stack_traces.h"

namespace vm::recorder {
namespace {

VM_RECORDER_EVENT EventType dataLoss{"jdk.DataLoss"};

constinit std::atomic<bool> isOn = false;
constinit std::atomic<int64_t> lastSwitchNanos = 0;

class Output {
 public:
  void begin() {
    takeEvents();  // what is left of an earlier recording
    start_ = markSwitch();
    open();
    isOn = true;
  }

  void end() {
    isOn = false;
    finishChunk();
    path_.reset();
    setOverflow(Overflow::ForgetOldest);
    takeEvents();
  }

  void switchTo(std::optional<std::string> path) {
    if (isOn) finishChunk();
    path_ = std::move(path);
    if (isOn) open();
  }

  bool writeEvents() {
    if (!chunk_) return false;
    for (const Block& block : takeEvents()) check(chunk_->append(block));
    return chunk_->size() > limits.chunkBytes;
  }

  void flush() {
    if (!chunk_) return;
    writeEvents();
    check(chunk_->publish(metadata, momentAfterStart(), ChunkFile::Stage::Growing));
  }

  Metadata metadata;
  bool isFinalChunk = false;
  std::vector<std::string> complaints;  // logged once the lock is free

 private:
  // Readers order chunks by their dates, so those must rise even if the wall clock is set back.
  [[nodiscard]] static Moment momentAfterStart() {
    const Moment now = Moment::now();
    return {now.ticks, std::max(now.epochNanos, lastSwitchNanos + 1)};
  }
  static Moment markSwitch() {
    const Moment now = momentAfterStart();
    lastSwitchNanos = now.epochNanos;
    return now;
  }

  void open() {
    if (path_) {
      OrProblem<ChunkFile> created = ChunkFile::create(*path_, start_);
      check(created.problem());
      if (!created.failed()) chunk_.emplace(std::move(*created));
    }
    setOverflow(chunk_ ? Overflow::LoseNewest : Overflow::ForgetOldest);
  }

  // Without a chunk, the start stays where it is, because the events in memory go into the next chunk.
  void finishChunk() {
    writeEvents();
    const Moment now = markSwitch();
    if (!chunk_) return;
    using enum ChunkFile::Stage;
    check(chunk_->publish(metadata, now, std::exchange(isFinalChunk, false) ? LastOfAll : Finished));
    chunk_.reset();
    start_ = now;
    // Threads are then described anew, with the names that they have now.
    emptyConstantCache();
  }

  // A full disk would otherwise fill the log too.
  void check(const Problem& problem) {
    if (!problem || std::exchange(lastFailedPath_, *path_) == *path_) return;
    complaints.push_back(fmt::format("Cannot write to {}: {}. Events are lost", *path_, problem.text()));
  }

  std::optional<std::string> path_;
  std::optional<ChunkFile> chunk_;
  Moment start_{};
  std::string lastFailedPath_;
};

void lockAndUse(FunctionRef<void(Output&)> use) {
  static constinit port::Mutex outputLock{port::LockRank::RecorderFile};
  static auto& output = *new Output;
  std::vector<std::string> complaints;
  {
    const port::LockGuard guard(outputLock);
    use(output);
    complaints.swap(output.complaints);
  }
  for (const std::string& complaint : complaints) logError(complaint);
}

void withOutput(Thread& thread, FunctionRef<void(Output&)> use) {
  const SafeRegion writing(thread);
  lockAndUse(use);
}

// Runtime.halt and -XX:+ExitOnOutOfMemoryError skip the JDK's shutdown hook, so the chunks stay in their folder. This
// completes the last one, and tells streams in other processes that no more will come.
void onExit(hooks::VmExiting& /*event*/) {
  lockAndUse([](Output& output) {
    output.isFinalChunk = true;
    output.switchTo(std::nullopt);
  });
}

void recordWhatIsPending() {
  static constinit std::atomic<size_t> totalLost = 0;
  collectSamples();
  if (const size_t lost = takeLostBytes(); lost > 0 && dataLoss.isOn())
    dataLoss.write({{"amount", lost}, {"total", totalLost += lost}});
}

}  // namespace

bool isRecording() { return isOn; }
int64_t chunkStartNanos() { return lastSwitchNanos; }

void beginRecording(Thread& thread) {
  recordWhatIsPending();
  withOutput(thread, [](Output& output) { output.begin(); });
  hooks::listenIf<hooks::VmExiting, onExit>(true);
}

void endRecording(Thread& thread) {
  recordWhatIsPending();
  withOutput(thread, [](Output& output) { output.end(); });
  forgetAllMetadata();
  forgetFrames();
}

void setOutput(Thread& thread, std::optional<std::string> path) {
  recordWhatIsPending();
  withOutput(thread, [&](Output& output) { output.switchTo(std::move(path)); });
}

void markChunkFinal(Thread& thread) {
  withOutput(thread, [](Output& output) { output.isFinalChunk = true; });
}

void setMetadata(Thread& thread, std::string bytes) {
  withOutput(thread, [&](Output& output) { output.metadata = {std::move(bytes), output.metadata.number + 1}; });
}

bool writeEvents(Thread& thread) {
  recordWhatIsPending();
  bool isDue = false;
  withOutput(thread, [&](Output& output) { isDue = output.writeEvents(); });
  return isDue;
}

void flush(Thread& thread) {
  recordWhatIsPending();
  withOutput(thread, [](Output& output) { output.flush(); });
}

}  // namespace vm::recorder
