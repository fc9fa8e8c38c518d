// The verbose log in OpenJ9's XML, which GCViewer and vm-gclog read. A pause is gathered and then written in one piece.
#include <fmt/core.h>

#include <array>
#include <iterator>

#include "gc/log/listeners.h"
#include "gc/log/log_file.h"
#include "port/escape.h"
#include "port/sync.h"
#include "port/system.h"
#include "port/time.h"
#include "port/virtual_memory.h"

namespace gc {
namespace {

using namespace hooks;  // NOLINT(google-build-using-namespace): this file is about nothing but those events

// GCViewer accepts only versions that begin like this one.
constexpr std::string_view kOpening =
    "<?xml version=\"1.0\" ?>\n\n"
    "<verbosegc xmlns=\"http://www.ibm.com/j9/verbosegc\" version=\"R28_Java8-format_vitrine-0.1\">\n\n";
constexpr std::string_view kClosing = "</verbosegc>\n";

std::string millis(int64_t nanos) { return fmt::format("{:.3f}", static_cast<double>(nanos) / port::kNanosPerMilli); }

std::string timestamp(int64_t nanosAgo = 0) {
  const port::LocalTime t = port::localTime(port::wallClockNanos() - nanosAgo);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}", t.year, t.month, t.day, t.hour, t.minute, t.second,
                     t.millisecond);
}

std::string amounts(size_t free, size_t total) {
  return fmt::format(R"(free="{}" total="{}" percent="{}")", free, total, total == 0 ? 0 : free * 100 / total);
}

const char* typeOf(CycleKind kind) { return kind == CycleKind::Scavenge ? "scavenge" : "global"; }

// The time between elements of one kind.
class Interval {
 public:
  std::string next(int64_t nanosAgo = 0) {
    const int64_t now = port::monotonicNanos() - nanosAgo;
    return millis(now - std::exchange(last_, now));
  }

 private:
  int64_t last_ = port::monotonicNanos();
};

class XmlLog final : public VerboseLog {
 public:
  explicit XmlLog(const LogSettings& settings)
      : arguments_(settings.arguments), file_(settings), subscriptions_(*this) {}
  ~XmlLog() override { close(); }

  void close() override {
    const port::LockGuard guard(lock_);
    if (std::exchange(isOpen_, false)) file_.write(kClosing);
  }

  void on(const HeapCreated& event) {
    const port::LockGuard guard(lock_);
    policy_ = event.policy;
    heap_ = event;
    open();
  }

  void on(const PauseStarted& event) {
    pause_ = event;
    line(R"(<exclusive-start id="{}" timestamp="{}" intervalms="{}">)", ++id_, timestamp(event.nanosToStop),
         pauses_.next(event.nanosToStop));
    line(R"(  <response-info timems="{0}" idlems="{0}" threads="{1}" lastid="{2:016X}" lastname="{3}" />)",
         millis(event.nanosToStop), event.threadsStopped, event.lastToStop, port::escapeXml(event.lastToStopName));
    line("</exclusive-start>");
    if (event.cause == PauseCause::Requested) {
      line(R"(<sys-start reason="{}" id="{}" timestamp="{}" intervalms="{}" />)", event.reason, ++id_, timestamp(),
           requests_.next());
    } else {
      line(
          R"(<af-start id="{}" threadId="{:016X}" totalBytesRequested="{}" timestamp="{}" intervalms="{}" type="{}" />)",
          ++id_, event.requester, event.bytesRequested, timestamp(), failures_.next(),
          event.cause == PauseCause::NurseryFull ? "nursery" : "tenure");
    }
  }

  void on(const PauseEnded& event) {
    if (pause_.cause == PauseCause::Requested) {
      line(R"(<sys-end id="{}" timestamp="{}" />)", ++id_, timestamp());
    } else {
      endAllocationFailure(event);
    }
    line("<exclusive-end id=\"{}\" timestamp=\"{}\" durationms=\"{}\" />\n", ++id_, timestamp(), millis(event.nanos));

    const port::LockGuard guard(lock_);
    if (isOpen_) file_.write(text_);
    text_.clear();
    if (!isOpen_ || !file_.isFullAfterPause()) return;
    file_.write(kClosing);
    open();
  }

  void on(const CycleStarted& event) {
    const char* type = typeOf(event.kind);
    cycleId_ = ++id_;
    line(R"(<cycle-start id="{}" type="{}" contextid="0" timestamp="{}" intervalms="{}" />)", cycleId_, type,
         timestamp(), cycles_.at(static_cast<size_t>(event.kind)).next());
    line(R"(<gc-start id="{}" type="{}" contextid="{}" timestamp="{}">)", ++id_, type, cycleId_, timestamp());
    memoryInfo(event.occupancy);
    line("</gc-start>");

    const AllocationVolume& volume = event.allocated;
    line(R"(<allocation-stats totalBytes="{}" discardedBytes="{}" >)", volume.inBuffers + volume.outsideBuffers,
         volume.discarded);
    line(R"(  <allocated-bytes non-tlh="{}" tlh="{}" />)", volume.outsideBuffers, volume.inBuffers);
    if (volume.largestConsumer != 0) {
      line(R"(  <largest-consumer threadName="{}" threadId="{:016X}" bytes="{}" />)",
           port::escapeXml(volume.largestConsumerName), volume.largestConsumer, volume.largestConsumerBytes);
    }
    line("</allocation-stats>");
  }

  void on(const CycleEnded& event) {
    const char* type = typeOf(event.kind);
    line(
        R"(<gc-end id="{}" type="{}" contextid="{}" durationms="{}" usertimems="{}" systemtimems="{}" stalltimems="{}")"
        R"( timestamp="{}" activeThreads="{}">)",
        ++id_, type, cycleId_, millis(event.nanos), millis(event.userNanos), millis(event.systemNanos),
        millis(event.stallNanos), timestamp(), event.activeThreads);
    memoryInfo(event.occupancy);
    line("</gc-end>");
    line(R"(<cycle-end id="{}" type="{}" contextid="{}" timestamp="{}" />)", ++id_, type, cycleId_, timestamp());
  }

  void on(const ScavengeEnded& event) {
    constexpr unsigned kAllAges = 0xffff;
    operation("scavenge", event.nanos, ">");
    line(R"(  <scavenger-info tenureage="{}" tenuremask="{:x}" tiltratio="{}" />)", event.tenureAge,
         kAllAges << event.tenureAge & kAllAges, event.edenPercent);
    copied("nursery", event.survived, event.survivorDiscarded);
    copied("tenure", event.promoted, event.tenureDiscarded);
    failed("nursery", event.survivorOverflow);
    failed("tenure", event.tenureOverflow);
    weakCounts(event.weak, false);
    if (event.tenureGrowth != 0) {
      line(R"(  <heap-resize type="expand" space="tenure" amount="{}" count="1" timems="0.000")"
           R"( reason="continue current collection" />)",
           event.tenureGrowth);
    }
    line("</gc-op>");
  }

  void on(const MarkEnded& event) {
    operation("mark", event.nanos, ">");
    line(R"(  <trace-info objectcount="{0}" scancount="{0}" scanbytes="{1}" />)", event.live.objects, event.live.bytes);
    weakCounts(event.weak, true);
    line("</gc-op>");
  }

  void on(const ClassUnloadingEnded& event) {
    operation("classunload", event.nanos, ">");
    line(R"(  <classunload-info classloadercandidates="{}" classloadersunloaded="{}" classesunloaded="{}")"
         R"( anonymousclassesunloaded="0" quiescems="0.000" setupms="0.000" scanms="{}" postms="0.000" />)",
         event.loaderCandidates, event.loaders, event.classes, millis(event.nanos));
    line("</gc-op>");
  }

  void on(const SweepEnded& event) { operation("sweep", event.nanos, " />"); }

  void on(const NurseryEmptied& event) {
    line(R"(<heap-fixup timems="{}" reason="empty the nursery" timestamp="{}" />)", millis(event.nanos), timestamp());
  }

  void on(const CompactionEnded& event) {
    operation("compact", event.nanos, ">");
    line(R"(  <compact-info movecount="{}" movebytes="{}" reason="{}" />)", event.moved.objects, event.moved.bytes,
         event.reason);
    line("</gc-op>");
  }

  void on(const HeapResized& event) {
    const bool grew = event.newBytes > event.oldBytes;
    line(R"(<heap-resize id="{}" type="{}" space="{}" amount="{}" count="1" timems="{}" reason="{}" timestamp="{}" />)",
         ++id_, grew ? "expand" : "contract", event.isNursery ? "nursery" : "tenure",
         grew ? event.newBytes - event.oldBytes : event.oldBytes - event.newBytes, millis(event.nanos), event.reason,
         timestamp());
  }

  void on(const ScavengeEscalated& event) {
    line(R"(<percolate-collect id="{}" from="nursery" to="global" reason="{}" timestamp="{}" />)", ++id_, event.reason,
         timestamp());
  }

 private:
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::vformat_to(std::back_inserter(text_), format, fmt::make_format_args(arguments...));
    text_ += '\n';
  }

  void open() VM_REQUIRES(lock_) {
    const auto attribute = [&](std::string_view indent, const char* name, const std::string& value) {
      line(R"({}<attribute name="{}" value="{}" />)", indent, name, port::escapeXml(value));
    };
    text_ = kOpening;
    line(R"(<initialized id="{}" timestamp="{}">)", ++id_, timestamp());
    attribute("  ", "gcPolicy", "-Xgcpolicy:" + policy_);
    attribute("  ", "maxHeapSize", fmt::format("{:#x}", heap_.maxBytes));
    attribute("  ", "initialHeapSize", fmt::format("{:#x}", heap_.initialBytes));
    attribute("  ", "compressedRefs", "true");
    attribute("  ", "pageSize", fmt::format("{:#x}", port::kPageSize));
    attribute("  ", "pageType", "not used");
    attribute("  ", "gcthreads", std::to_string(heap_.threads));
    attribute("  ", "numaNodes", "0");
    line("  <system>");
    attribute("    ", "physicalMemory", std::to_string(port::physicalMemoryBytes()));
    attribute("    ", "numCPUs", std::to_string(port::processorCount()));
    attribute("    ", "architecture", "amd64");
    attribute("    ", "os", "Linux");
    attribute("    ", "osVersion", port::kernelVersion());
    line("  </system>");
    line("  <vmargs>");
    for (const std::string& argument : arguments_) line(R"(    <vmarg name="{}" />)", port::escapeXml(argument));
    line("  </vmargs>");
    line("</initialized>\n");

    file_.openNext();
    file_.write(std::exchange(text_, {}));
    isOpen_ = true;
  }

  void endAllocationFailure(const PauseEnded& event) {
    line(R"(<allocation-{}satisfied id="{}" threadId="{:016X}" bytesRequested="{}" />)",
         event.allocationSatisfied ? "" : "un", ++id_, pause_.requester, pause_.bytesRequested);
    const char* outcome =
        event.allocatedInNursery ? R"(success="true" from="nursery")" : R"(success="true" from="tenure")";
    line(R"(<af-end id="{}" timestamp="{}" threadId="{:016X}" {} />)", ++id_, timestamp(), pause_.requester,
         event.allocationSatisfied ? outcome : R"(success="false")");
  }

  void memoryInfo(const HeapOccupancy& heap) {
    const size_t tenureFree = heap.tenureTotal - std::min(heap.tenureUsed, heap.tenureTotal);
    line(R"(  <mem-info id="{}" {}>)", ++id_, amounts(heap.nurseryFree + tenureFree, heap.total()));
    hasNursery_ |= heap.nurseryTotal != 0;
    if (hasNursery_) {
      line(R"(    <mem type="nursery" {}>)", amounts(heap.nurseryFree, heap.nurseryTotal));
      line(R"(      <mem type="allocate" {} />)", amounts(heap.nurseryFree, heap.nurseryTotal - heap.survivorTotal));
      line(R"(      <mem type="survivor" {} />)", amounts(0, heap.survivorTotal));
      line("    </mem>");
    }
    line(R"(    <mem type="tenure" {} />)", amounts(tenureFree, heap.tenureTotal));
    line("  </mem-info>");
  }

  void operation(const char* type, int64_t nanos, const char* tagEnd) {
    line(R"(<gc-op id="{}" type="{}" timems="{}" contextid="{}" timestamp="{}"{})", ++id_, type, millis(nanos),
         cycleId_, timestamp(), tagEnd);
  }

  void copied(const char* type, const ObjectVolume& volume, uint64_t discarded) {
    if (volume.objects == 0) return;
    line(R"(  <memory-copied type="{}" objects="{}" bytes="{}" bytesdiscarded="{}" />)", type, volume.objects,
         volume.bytes, discarded);
  }

  void failed(const char* type, const ObjectVolume& volume) {
    if (volume.objects != 0)
      line(R"(  <copy-failed type="{}" objects="{}" bytes="{}" />)", type, volume.objects, volume.bytes);
  }

  void weakCounts(const WeakCounts& counts, bool withStrings) {
    const auto references = [&](const char* type, const ClearedCount& count, const std::string& more) {
      if (count.candidates == 0) return;
      line(R"(  <references type="{0}" candidates="{1}" cleared="{2}" enqueued="{2}"{3} />)", type, count.candidates,
           count.cleared, more);
    };
    const auto table = [&](const char* element, const char* verb, const ClearedCount& count) {
      if (count.candidates != 0)
        line(R"(  <{} candidates="{}" {}="{}" />)", element, count.candidates, verb, count.cleared);
    };
    table("finalization", "enqueued", counts.finalizable);
    references("soft", counts.soft,
               fmt::format(R"( dynamicThreshold="{}" maxThreshold="{}")", counts.softAgeLimitSeconds,
                           counts.softAgeMaxSeconds));
    references("weak", counts.weak, "");
    references("phantom", counts.phantom, "");
    if (withStrings) table("stringconstants", "cleared", counts.strings);
  }

  std::vector<std::string> arguments_;
  std::string policy_;
  HeapCreated heap_{};
  bool hasNursery_ = false;  // stays true even if a full heap shrinks the nursery to nothing
  PauseStarted pause_{};
  std::string text_;
  uint64_t id_ = 0;
  uint64_t cycleId_ = 0;
  Interval pauses_;
  Interval requests_;
  Interval failures_;
  std::array<Interval, 2> cycles_;

  port::Mutex lock_{port::LockRank::GcLog};  // an exiting thread may close the file during a pause
  LogFile file_ VM_GUARDED_BY(lock_);
  bool isOpen_ VM_GUARDED_BY(lock_) = false;
  Subscriptions<HeapCreated, PauseStarted, PauseEnded, CycleStarted, CycleEnded, ScavengeEnded, MarkEnded,
                ClassUnloadingEnded, SweepEnded, NurseryEmptied, CompactionEnded, HeapResized, ScavengeEscalated>
      subscriptions_;
};

}  // namespace

std::unique_ptr<VerboseLog> startXmlLog(const LogSettings& settings) { return std::make_unique<XmlLog>(settings); }

}  // namespace gc
