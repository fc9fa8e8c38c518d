// The periodic events that describe the VM: its settings, and its counts of threads, classes and memory.
#include <climits>
#include <cstdlib>

#include "gc/heap.h"
#include "port/system.h"
#include "vm/flags/flags.h"
#include "vm/jdk/thread_dumps/thread_dump.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/recorder/descriptions.h"
#include "vm/recorder/event_types.h"
#include "vm/runtime/process.h"
#include "vm/support/text.h"
#include "vm/threads/thread_object.h"

namespace vm::recorder {
namespace {

void emitVm(const EventType& type, Thread& /*thread*/) {
  const std::string& name = *process.property("java.vm.name");
  type.write({{"jvmName", name},
              {"jvmVersion", name + " (" + *process.property("java.vm.version") + ")"},
              {"jvmArguments", joinWith(' ', process.vmArguments)},
              {"javaArguments", process.command},
              {"jvmStartTime", process.startMillis},
              {"pid", port::processId()}});
}

void emitProperties(const EventType& type, Thread& /*thread*/) {
  for (const Property& property : process.properties) {
    const bool isOverridden = process.property(property.name) != &property.value;
    if (!isOverridden) type.write({{"key", property.name}, {"value", property.value}});
  }
}

// In the order of flags::Origin.
constexpr const char* kOriginNames[] = {"Default",   "Command line", "Environment variable", "Config file",
                                        "Ergonomic", "Management",   "Attach on demand"};

// Each type of event has the flags of one type.
template <const std::string_view& FlagType>
void emitFlags(const EventType& type, Thread& /*thread*/) {
  for (const flags::Flag& flag : flags::all()) {
    if (flag.type != FlagType) continue;
    const char* text = flag.value.c_str();
    const NamedValue::Value value = FlagType == "ccstr"    ? NamedValue::Value(std::string_view(flag.value))
                                    : FlagType == "double" ? NamedValue::Value(std::strtod(text, nullptr))
                                    : FlagType == "bool"   ? int64_t{flag.value == "true"}
                                                           : static_cast<int64_t>(std::strtoull(text, nullptr, 0));
    type.write({{"name", flag.name}, {"value", value}, {"origin", kOriginNames[static_cast<size_t>(flag.origin)]}});
  }
}
constexpr std::string_view kBool = "bool";
constexpr std::string_view kSigned = "intx";
constexpr std::string_view kSize = "size_t";
constexpr std::string_view kDouble = "double";
constexpr std::string_view kText = "ccstr";

void emitThreadCounts(const EventType& type, Thread& /*thread*/) {
  const ThreadCounts counts = threadCounts();
  type.write({{"activeCount", counts.live},
              {"daemonCount", counts.daemons},
              {"accumulatedCount", counts.started},
              {"peakCount", counts.peak}});
}

void emitThreadAllocations(const EventType& type, Thread& /*thread*/) {
  forEachThread([&](const Thread& each) {
    if (isAlive(each)) type.write({{"allocated", allocatedBytesOf(each)}, {"thread", describeThread(objectOf(each))}});
  });
}

void emitThreadDump(const EventType& type, Thread& thread) { type.write({{"result", formatThreadDump(thread)}}); }

void emitClassCounts(const EventType& type, Thread& /*thread*/) {
  type.write({{"loadedClassCount", classCounts().loaded}, {"unloadedClassCount", classCounts().unloaded}});
}

void emitCollector(const EventType& type, Thread& /*thread*/) {
  const gc::Settings& settings = theVm.heap->settings();
  const bool hasNursery = theVm.heap->statistics().nursery.max != 0;
  type.write({{"youngCollector", hasNursery ? "scavenge" : "N/A"},
              {"oldCollector", "global"},
              {"parallelGCThreads", settings.threads},
              {"isExplicitGCDisabled", !settings.allowExplicitCollection},
              {"pauseTarget", kAbsent}});
}

void emitHeapSettings(const EventType& type, Thread& /*thread*/) {
  const gc::Settings& settings = theVm.heap->settings();
  type.write({{"minSize", settings.initialBytes},
              {"maxSize", settings.maxBytes},
              {"initialSize", settings.initialBytes},
              {"usesCompressedOops", true},
              {"compressedOopsMode", "Zero based"},
              {"objectAlignment", gc::objectAlignment},
              {"heapAddressBits", sizeof(gc::CompressedRef) * CHAR_BIT}});
}

void emitNurserySettings(const EventType& type, Thread& /*thread*/) {
  const gc::Settings& settings = theVm.heap->settings();
  if (theVm.heap->statistics().nursery.max == 0) return;
  type.write({{"minSize", settings.initialNurseryBytes},
              {"maxSize", settings.maxNurseryBytes},
              {"newRatio", (settings.maxBytes - settings.maxNurseryBytes) / settings.maxNurseryBytes}});
}

void emitHeapUse(const EventType& type, Thread& /*thread*/) {
  const gc::Usage heap = theVm.heap->statistics().heap;
  type.write({{"used", heap.used}, {"committed", heap.committed}, {"max", heap.max}});
}

VM_RECORDER_EVENT EventType types[] = {
    {"jdk.JVMInformation", {.emit = emitVm}},
    {"jdk.InitialSystemProperty", {.emit = emitProperties}},
    {"jdk.BooleanFlag", {.emit = emitFlags<kBool>}},
    {"jdk.LongFlag", {.emit = emitFlags<kSigned>}},
    {"jdk.UnsignedLongFlag", {.emit = emitFlags<kSize>}},
    {"jdk.DoubleFlag", {.emit = emitFlags<kDouble>}},
    {"jdk.StringFlag", {.emit = emitFlags<kText>}},
    {"jdk.JavaThreadStatistics", {.emit = emitThreadCounts}},
    {"jdk.ThreadAllocationStatistics", {.emit = emitThreadAllocations}},
    {"jdk.ThreadDump", {.emit = emitThreadDump}},
    {"jdk.ClassLoadingStatistics", {.emit = emitClassCounts}},
    {"jdk.GCConfiguration", {.emit = emitCollector}},
    {"jdk.GCHeapConfiguration", {.emit = emitHeapSettings}},
    {"jdk.YoungGenerationConfiguration", {.emit = emitNurserySettings}},
    {"jdk.GCHeapMemoryUsage", {.emit = emitHeapUse}},
};

}  // namespace
}  // namespace vm::recorder
