// The verbose log in OpenJ9's XML, which GCViewer and vm-gclog read. A pause is gathered and then written in one piece,
// and what happens between pauses is written at once.
#include <fmt/core.h>

#include <array>

#include "gc/log/concurrent_elements.h"
#include "gc/log/listeners.h"
#include "gc/log/log_file.h"
#include "gc/log/xml_text.h"
#include "gc/log/xml_words.h"
#include "port/escape.h"
#include "port/sync.h"
#include "port/system.h"
#include "port/time.h"
#include "port/virtual_memory.h"

namespace gc {
namespace {

using namespace hooks;  // NOLINT(google-build-using-namespace): this file is about nothing but those events
using xml::Interval;
using xml::millis;
using xml::timestamp;

// GCViewer accepts only versions that begin like this one.
constexpr std::string_view kOpening =
    "<?xml version=\"1.0\" ?>\n\n"
    "<verbosegc xmlns=\"http://www.ibm.com/j9/verbosegc\" version=\"R28_Java8-format_vitrine-0.1\">\n\n";
constexpr std::string_view kClosing = "</verbosegc>\n";

std::string amounts(size_t free, size_t total) {
  return fmt::format(R"(free="{}" total="{}" percent="{}")", free, total, total == 0 ? 0 : free * 100 / total);
}

const char* typeOf(CycleKind kind) { return kind == CycleKind::Scavenge ? "scavenge" : "global"; }

// GCViewer counts a pause only if it is System.gc() or has an <af-start>. So every other pause has that element, even
// if no allocation has failed, and this is its type.
const char* failureTypeOf(const PauseStarted& pause) {
  switch (pause.cause) {
    case PauseCause::Requested:
      return pause.reason == std::string_view("explicit") ? nullptr : "requested";
    case PauseCause::Concurrent:
      return "concurrent";
    default:
      return pause.cause == PauseCause::NurseryFull ? "nursery" : "tenure";
  }
}

class XmlLog final : public VerboseLog, xml::Text {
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
    pause_ = {.start = event, .failureType = failureTypeOf(event), .isUnderWay = true};
    line(R"(<exclusive-start id="{}" timestamp="{}" intervalms="{}">)", nextId(), timestamp(event.nanosToStop),
         pauses_.next(event.nanosToStop));
    line(R"(  <response-info timems="{0}" idlems="{0}" threads="{1}" lastid="{2:016X}" lastname="{3}" />)",
         millis(event.nanosToStop), event.threadsStopped, event.lastToStop, port::escapeXml(event.lastToStopName));
    line("</exclusive-start>");
    if (event.cause == PauseCause::Requested) {
      line(R"(<sys-start reason="{}" id="{}" timestamp="{}" intervalms="{}" />)", event.reason, nextId(), timestamp(),
           requests_.next());
    }
    if (pause_.failureType == nullptr) return;
    line(R"(<af-start id="{}" threadId="{:016X}" totalBytesRequested="{}" timestamp="{}" intervalms="{}" type="{}" />)",
         nextId(), event.requester, event.bytesRequested, timestamp(), failures_.next(), pause_.failureType);
  }

  void on(const PauseEnded& event) {
    if (!pause_.hasCycle) {
      // GCViewer drops a pause that lacks these two elements.
      cycleId_ = 0;
      startCollection("global", event.occupancy);
      endCollection({.kind = CycleKind::Global, .occupancy = event.occupancy, .activeThreads = 1});
    }
    if (pause_.failureType != nullptr) endAllocationFailure(event);
    if (pause_.start.cause == PauseCause::Requested)
      line(R"(<sys-end id="{}" timestamp="{}" />)", nextId(), timestamp());
    line("<exclusive-end id=\"{}\" timestamp=\"{}\" durationms=\"{}\" />\n", nextId(), timestamp(),
         millis(event.nanos));
    pause_.isUnderWay = false;

    const port::LockGuard guard(lock_);
    flush();
    if (!isOpen_ || !file_.isFullAfterPause()) return;
    file_.write(kClosing);
    open();
  }

  // The events of a concurrent collection.
  template <typename Event>
  void on(const Event& event) {
    concurrent_.add(event);
    if (pause_.isUnderWay) return;
    line("");
    const port::LockGuard guard(lock_);
    flush();
  }

  void on(const CycleStarted& event) {
    const char* type = typeOf(event.kind);
    pause_.hasCycle = pause_.isInCycle = true;
    cycleId_ = nextId();
    line(R"(<cycle-start id="{}" type="{}" contextid="0" timestamp="{}" intervalms="{}" />)", cycleId_, type,
         timestamp(), cycles_.at(static_cast<size_t>(event.kind)).next());
    startCollection(type, event.occupancy);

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
    pause_.isInCycle = false;
    endCollection(event);
    line(R"(<cycle-end id="{}" type="{}" contextid="{}" timestamp="{}" />)", nextId(), typeOf(event.kind), cycleId_,
         timestamp());
  }

  void on(const ScavengeEnded& event) {
    constexpr unsigned kAllAges = 0xffff;
    operation("scavenge", event.nanos, cycleId_, ">");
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
    operation("mark", event.nanos, cycleId_, ">");
    line(R"(  <trace-info objectcount="{0}" scancount="{0}" scanbytes="{1}" />)", event.live.objects, event.live.bytes);
    weakCounts(event.weak, true);
    line("</gc-op>");
  }

  void on(const ClassUnloadingEnded& event) {
    operation("classunload", event.nanos, cycleId_, ">");
    line(R"(  <classunload-info classloadercandidates="{}" classloadersunloaded="{}" classesunloaded="{}")"
         R"( anonymousclassesunloaded="0" quiescems="0.000" setupms="0.000" scanms="{}" postms="0.000" />)",
         event.loaderCandidates, event.loaders, event.classes, millis(event.nanos));
    line("</gc-op>");
  }

  void on(const SweepEnded& event) { operation("sweep", event.nanos, cycleId_, " />"); }

  void on(const NurseryEmptied& event) {
    line(R"(<heap-fixup timems="{}" reason="empty the nursery" timestamp="{}" />)", millis(event.nanos), timestamp());
  }

  void on(const CompactionEnded& event) {
    operation("compact", event.nanos, cycleId_, ">");
    line(R"(  <compact-info movecount="{}" movebytes="{}" reason="{}" />)", event.moved.objects, event.moved.bytes,
         event.reason);
    line("</gc-op>");
  }

  void on(const PhaseEnded& event) {
    operation(port::escapeXml(event.name).c_str(), event.nanos, cycleId_, ">");
    line(R"(  <trace bytesTraced="{}" workStackOverflowCount="0" />)", event.volume.bytes);
    line("</gc-op>");
  }

  // A policy may also evacuate within a cycle.
  void on(const RegionsEvacuated& event) {
    operation("evacuate", event.nanos, pause_.isInCycle ? cycleId_ : concurrent_.contextId(), ">");
    line(R"(  <compact-info movecount="{}" movebytes="{}" reason="{}: {} evacuated, {} left" />)", event.moved.objects,
         event.moved.bytes, xml::kSparseRegions, event.regions, event.regionsLeft);
    line("</gc-op>");
  }

  void on(const HeapResized& event) {
    const bool grew = event.newBytes > event.oldBytes;
    line(R"(<heap-resize id="{}" type="{}" space="{}" amount="{}" count="1" timems="{}" reason="{}" timestamp="{}" />)",
         nextId(), grew ? "expand" : "contract", event.isNursery ? "nursery" : "tenure",
         grew ? event.newBytes - event.oldBytes : event.oldBytes - event.newBytes, millis(event.nanos), event.reason,
         timestamp());
  }

  void on(const ScavengeEscalated& event) {
    line(R"(<percolate-collect id="{}" from="nursery" to="global" reason="{}" timestamp="{}" />)", nextId(),
         event.reason, timestamp());
  }

 private:
  struct Pause {
    PauseStarted start{};
    const char* failureType = nullptr;  // null if it has no <af-start>
    bool isUnderWay = false;
    bool hasCycle = false;
    bool isInCycle = false;
  };

  void flush() VM_REQUIRES(lock_) {
    const std::string text = take();
    if (isOpen_) file_.write(text);
  }

  void open() VM_REQUIRES(lock_) {
    const auto attribute = [&](std::string_view indent, const char* name, const std::string& value) {
      line(R"({}<attribute name="{}" value="{}" />)", indent, name, port::escapeXml(value));
    };
    line(R"(<initialized id="{}" timestamp="{}">)", nextId(), timestamp());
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
    file_.write(std::string(kOpening) + take());
    isOpen_ = true;
  }

  void startCollection(const char* type, const HeapOccupancy& occupancy) {
    line(R"(<gc-start id="{}" type="{}" contextid="{}" timestamp="{}">)", nextId(), type, cycleId_, timestamp());
    memoryInfo(occupancy);
    line("</gc-start>");
  }

  void endCollection(const CycleEnded& event) {
    const char* type = typeOf(event.kind);
    line(
        R"(<gc-end id="{}" type="{}" contextid="{}" durationms="{}" usertimems="{}" systemtimems="{}" stalltimems="{}")"
        R"( timestamp="{}" activeThreads="{}">)",
        nextId(), type, cycleId_, millis(event.nanos), millis(event.userNanos), millis(event.systemNanos),
        millis(event.stallNanos), timestamp(), event.activeThreads);
    memoryInfo(event.occupancy);
    line("</gc-end>");
  }

  void endAllocationFailure(const PauseEnded& event) {
    const PauseStarted& start = pause_.start;
    if (start.cause == PauseCause::Requested || start.cause == PauseCause::Concurrent)
      return line(R"(<af-end id="{}" timestamp="{}" threadId="{:016X}" />)", nextId(), timestamp(), start.requester);
    line(R"(<allocation-{}satisfied id="{}" threadId="{:016X}" bytesRequested="{}" />)",
         event.allocationSatisfied ? "" : "un", nextId(), start.requester, start.bytesRequested);
    const char* outcome =
        event.allocatedInNursery ? R"(success="true" from="nursery")" : R"(success="true" from="tenure")";
    line(R"(<af-end id="{}" timestamp="{}" threadId="{:016X}" {} />)", nextId(), timestamp(), start.requester,
         event.allocationSatisfied ? outcome : R"(success="false")");
  }

  void memoryInfo(const HeapOccupancy& heap) {
    const size_t tenureFree = heap.tenureTotal - std::min(heap.tenureUsed, heap.tenureTotal);
    line(R"(  <mem-info id="{}" {}>)", nextId(), amounts(heap.nurseryFree + tenureFree, heap.total()));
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
  Pause pause_;
  xml::ConcurrentElements concurrent_{*this};
  uint64_t cycleId_ = 0;
  Interval pauses_;
  Interval requests_;
  Interval failures_;
  std::array<Interval, 2> cycles_;

  port::Mutex lock_{port::LockRank::GcLog};  // an exiting thread may close the file during a pause
  LogFile file_ VM_GUARDED_BY(lock_);
  bool isOpen_ VM_GUARDED_BY(lock_) = false;
  Subscriptions<HeapCreated, PauseStarted, PauseEnded, CycleStarted, CycleEnded, ScavengeEnded, MarkEnded,
                ClassUnloadingEnded, SweepEnded, NurseryEmptied, CompactionEnded, PhaseEnded, HeapResized,
                ScavengeEscalated, ConcurrentKickoff, MarkIncrementEnded, ConcurrentHalted, ConcurrentPhaseStarted,
                ConcurrentPhaseEnded, RegionsEvacuated, ConcurrentEnded, MemoryReturned>
      subscriptions_;
};

}  // namespace

std::unique_ptr<VerboseLog> startXmlLog(const LogSettings& settings) { return std::make_unique<XmlLog>(settings); }

}  // namespace gc
