#include "vm/recorder/samples.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hooks/gc_events.h"
#include "hooks/listen_if.h"
#include "hooks/thread_events.h"
#include "port/file.h"
#include "port/sampler.h"
#include "port/sync.h"
#include "vm/known/known.h"
#include "vm/model/thread_list.h"
#include "vm/recorder/clock.h"
#include "vm/recorder/descriptions.h"
#include "vm/recorder/event_types.h"
#include "vm/recorder/sample_buffer.h"
#include "vm/recorder/stack_traces.h"
#include "vm/threads/thread_object.h"

namespace vm::recorder {
namespace {

using hooks::listenIf;
using profiler::MethodKey;

void listen();

VM_RECORDER_EVENT EventType executionSample{"jdk.ExecutionSample", {.listen = listen}};
VM_RECORDER_EVENT EventType nativeSample{"jdk.NativeMethodSample", {.listen = listen}};

constinit std::atomic<SampleBuffer*> theBuffer = nullptr;  // never freed, because a handler may be running
constinit std::atomic<int64_t> timerNanos = 0;
constinit std::atomic<bool> isPaused = false;
constinit thread_local bool wasSampled = false;

void onTimer(port::SignalContext& context) {
  const Thread* thread = Thread::currentOrNull();
  if (thread == nullptr || thread->javaThread == nullptr || isPaused) return;
  wasSampled = true;
  theBuffer.load()->add(*thread, context);
}

// A signal can catch a frame half written, so a key counts as a method only if some class has a method there.
class MethodIndex {
 public:
  // Null if the key is of no method.
  const Method* find(MethodKey key) {
    if (const Method* method = search(key); method != nullptr || std::exchange(isFresh_, true)) return method;
    rebuild();
    return search(key);
  }
  // Allows one more search of all classes, for those that have been loaded since the last.
  void age() { isFresh_ = false; }
  void clear() { ends_.clear(); }

 private:
  [[nodiscard]] const Method* search(MethodKey key) const {
    const auto found = std::ranges::upper_bound(ends_, key, {}, &Range::first);
    const bool isMethod = found != ends_.end() && key >= found->second && (key - found->second) % sizeof(Method) == 0;
    return isMethod ? fromLowAddress<Method>(key) : nullptr;
  }

  void rebuild() {
    ends_.clear();
    auto add = [&](const Class& type) {
      const MethodKey first = lowAddress(type.methods.data());
      if (!type.methods.empty()) ends_.emplace_back(first + type.methods.size_bytes(), first);
    };
    forEachClass(add);
    forEachLoader([&](const Loader& loader) {
      if (loader.classVersion != nullptr) add(*loader.classVersion);
    });
    std::ranges::sort(ends_);
  }

  using Range = std::pair<MethodKey, MethodKey>;  // the end and the start of a class's methods
  std::vector<Range> ends_;
  bool isFresh_ = false;
};

// Turns the samples of one batch into events.
class Collector {
 public:
  void collect(std::span<const StoredSample> samples) {
    if (!samples.empty()) {
      methods.age();
      forEachThread([&](const Thread& thread) {
        const int32_t osId = thread.identity.osId;
        if (thread.javaThread != nullptr) liveThreads_[osId] = objectOf(thread);
      });
      for (const StoredSample& sample : samples) write(sample);
    }
    liveThreads_.clear();
    endedThreads.clear();
  }

  MethodIndex methods;
  std::unordered_map<int32_t, ConstantRef> endedThreads;  // since the last batch, by their ids in the operating system

 private:
  ConstantRef threadOf(const SampleHeader& header) {
    if (header.virtualId != 0)
      return describeVirtualThread(header.virtualId, header.name(),
                                   std::cmp_less(header.name().size(), header.nameLength));
    const auto ended = endedThreads.find(header.osId);
    return ended != endedThreads.end() ? ended->second : describeThread(liveThreads_[header.osId]);
  }

  // The timer has the shorter of the two periods, so the other type takes only some of its samples.
  bool isDue(const EventType& type) {
    int64_t& elapsed = &type == &nativeSample ? nativeNanos_ : executionNanos_;
    const int64_t period = type.periodNanos;
    if (period == 0 || (elapsed += timerNanos) < period) return false;
    elapsed %= period;
    return true;
  }

  void write(const StoredSample& sample) {
    const SampleHeader& header = *sample.header;
    bool isTruncated = header.isTruncated;
    std::vector<TraceFrame> frames;
    for (const profiler::SampledFrame& frame : sample.frames) {
      isTruncated |= frame.method == profiler::kLostFrames;
      if (frame.method == profiler::kLostFrames) break;
      const Method* method = methods.find(frame.method);
      if (method == nullptr) continue;
      const int bci = std::max(profiler::bciAt(*method, frame.position), 0);
      frames.push_back({method, bci, frameKindOf(frame.isCompiled, frame.isInlined)});
      // This is a virtual thread's oldest frame, and the rest are its carrier's.
      if (header.virtualId != 0 && known::Continuation::enter.is(*method)) {
        isTruncated = false;
        break;
      }
    }
    if (frames.empty() || (header.isSafe && !frames.front().body->access.isNative())) return;
    const EventType& type = header.isSafe ? nativeSample : executionSample;
    const ConstantRef thread = threadOf(header);
    const int64_t id = header.virtualId != 0 ? header.virtualId : static_cast<int64_t>(keyOf(thread));
    if (id == 0 || isExcluded(id) || !isDue(type)) return;
    type.write({{"startTime", header.ticks},
                {"sampledThread", thread},
                {"stackTrace", describeTrace(frames, isTruncated)},
                {"state", "STATE_RUNNABLE"}});
  }

  std::unordered_map<int32_t, Ref<Object>> liveThreads_;
  int64_t executionNanos_ = 0;
  int64_t nativeNanos_ = 0;
};

constinit port::Mutex collectorLock{port::LockRank::RecorderSamples};
Collector& collector() VM_REQUIRES(collectorLock) {
  static auto& collector = *new Collector;
  return collector;
}

// The time of a collection is not charged to the thread that happens to do it.
void onPauseStarted(hooks::PauseStarted& /*event*/) { isPaused = true; }
void onPauseEnded(hooks::PauseEnded& /*event*/) { isPaused = false; }

// A global cycle may unload the methods that the samples name.
void onCycleStarted(hooks::CycleStarted& event) {
  if (event.kind == hooks::CycleKind::Global) collectSamples();
}

void onThreadEnding(hooks::ThreadEnding& event) {
  if (!wasSampled) return;
  const port::LockGuard guard(collectorLock);
  collector().endedThreads[event.thread->identity.osId] = describeThread(objectOf(*event.thread));
}

void listen() {
  const int64_t execution = executionSample.periodNanos;
  const int64_t native = nativeSample.periodNanos;
  const int64_t period = execution == 0 || native == 0 ? std::max(execution, native) : std::min(execution, native);
  if (timerNanos.exchange(period) == period) return;
  listenIf<hooks::PauseStarted, onPauseStarted>(period != 0);
  listenIf<hooks::PauseEnded, onPauseEnded>(period != 0);
  listenIf<hooks::CycleStarted, onCycleStarted>(period != 0);
  listenIf<hooks::ThreadEnding, onThreadEnding>(period != 0);
  if (period == 0) return port::stopSampling(port::SampledTime::User);
  if (theBuffer == nullptr) theBuffer = new SampleBuffer;
  constexpr int64_t kNanosPerMicro = 1000;
  if (!port::startSampling(period / kNanosPerMicro, onTimer, port::SampledTime::User))
    port::warn("Flight Recorder takes no execution samples, because its timer cannot start: " + port::lastErrorText());
}

}  // namespace

void collectSamples() {
  SampleBuffer* buffer = theBuffer;
  if (buffer == nullptr) return;
  const port::LockGuard guard(collectorLock);
  collector().collect(buffer->take());
}

void forgetSampledMethods() {
  const port::LockGuard guard(collectorLock);
  collector().methods.clear();
}

}  // namespace vm::recorder
