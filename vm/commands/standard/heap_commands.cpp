// The commands GC.*, and those that say how full each kind of memory is.
#include <fmt/format.h>

#include "gc/heap.h"
#include "port/core_file.h"
#include "port/file.h"
#include "port/statistics.h"
#include "vm/commands/command.h"
#include "vm/dump/class_histogram.h"
#include "vm/dump/dump_agents.h"
#include "vm/dump/hprof.h"
#include "vm/heap/heap_roots.h"
#include "vm/jdk/management/pools.h"
#include "vm/known/known.h"
#include "vm/model/vm.h"
#include "vm/runtime/strings.h"

namespace vm::commands {
namespace {

constexpr auto kByHeap = "High: Stops the program for a time that grows with the heap.";

constexpr Parameter kAll{
    "-all", Type::Boolean, "Include dead objects, and so do not collect first", {.byDefault = "false"}};
constexpr Parameter kParallel{
    "-parallel", Type::Integer, "The most threads to use; this VM uses one", {.byDefault = "1"}};

void collectUnlessAll(Thread& thread, const Arguments& arguments) {
  if (!arguments.isOn(kAll)) theVm.heap->collect(thread, gc::CollectionReason::Dump);
}

constexpr const Parameter* kHistogramParameters[] = {&kAll, &kParallel};

Result<Answer> countInstances(Thread& thread, const Arguments& arguments) {
  collectUnlessAll(thread, arguments);
  return Answer{formatClassHistogram(thread)};
}

constexpr Parameter kGzip{"-gz", Type::Integer,
                          "Compress with gzip at this level, from 1 (fastest) to 9. A name that ends in .gz means 1"};
constexpr Parameter kOverwrite{"-overwrite", Type::Boolean, "Replace the file if it exists", {.byDefault = "false"}};
constexpr Parameter kFile{"filename", Type::File, "The file to write", {.isPositional = true, .isMandatory = true}};
constexpr const Parameter* kDumpParameters[] = {&kAll, &kGzip, &kOverwrite, &kParallel, &kFile};

Result<Answer> dumpHeap(Thread& thread, const Arguments& arguments) {
  const std::string path = arguments.text(kFile);
  const uint64_t level = arguments.number(kGzip);
  if (arguments.has(kGzip) && (level < 1 || level > kHighestGzipLevel))
    return Answer::refusal(fmt::format("Compression level out of range (1-{}): {}", kHighestGzipLevel, level));
  if (arguments.isOn(kOverwrite)) port::removeEarlierDump(path);
  collectUnlessAll(thread, arguments);
  const StoppedHeap stopped(thread);
  if (writeHprof(path, static_cast<int>(level))) return Answer{fmt::format("Heap dump file created: {}\n", path)};
  return Answer::refusal(fmt::format("cannot write {}: {}", path, port::lastErrorText()));
}

constexpr Parameter kCoreFile{
    "filename", Type::File, "The file to write; by default core.PID.N.dmp", {.isPositional = true}};
constexpr const Parameter* kSystemDumpParameters[] = {&kCoreFile};

Result<Answer> dumpSystem(Thread& thread, const Arguments& arguments) {
  const OrProblem<std::string> path = writeSystemDump(thread, arguments.text(kCoreFile));
  if (path.failed()) return Answer::refusal(path.problem());
  return Answer{fmt::format("The system dump is in {}\n", port::realPath(*path).value_or(*path))};
}

// An operator's request is not one of the calls of System.gc() that -XX:+DisableExplicitGC turns off.
Result<Answer> collect(Thread& thread, const Arguments& /*arguments*/) {
  theVm.heap->collect(thread, gc::CollectionReason::Gentle);
  return Answer{};
}

Result<Answer> runFinalizers(Thread& thread, const Arguments& /*arguments*/) {
  TRY(known::System::runFinalization.call(thread));
  return Answer{};
}

Result<Answer> listFinalizable(Thread& thread, const Arguments& /*arguments*/) {
  if (!theVm.settings.runsFinalizers) return Answer{"Finalization is disabled\n"};
  const Ref<Array> entries = TRY(known::FinalizerHistogram::get.call<Ref<Array>>(thread));
  if (entries->length == 0) return Answer{"No instances waiting for finalization found\n"};
  std::string text =
      "Unreachable instances waiting for finalization\n#instances  class name\n-----------------------\n";
  for (int32_t i = 0; i < entries->length; ++i) {
    text += fmt::format("{:10}  {}\n", known::FinalizerEntry::instanceCount.get(entries->load(i)),
                        toModifiedUtf8(known::FinalizerEntry::className.get(entries->load(i))));
  }
  return Answer{text};
}

Result<Answer> describeHeap(Thread& /*thread*/, const Arguments& /*arguments*/) { return Answer{describePools()}; }

Result<Answer> describeMetaspace(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return Answer{describePool(Pool::Metaspace) + "VM.classloader_stats gives each loader's share.\n"};
}

constexpr Parameter kSummary{
    "summary", Type::Boolean, "One line for each category, which is the only form", {.byDefault = "true"}};
constexpr const Parameter* kNativeParameters[] = {&kSummary};

Result<Answer> describeNativeMemory(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return Answer{port::describeMemoryUse()};
}

// clang-format off
VM_COMMAND Command kCommands[] = {
    {"GC.class_histogram", "Count the objects and bytes of each class.", countInstances,
     {.parameters = kHistogramParameters, .impact = kByHeap, .suspension = Suspension::Ignored}},
    {"GC.heap_dump", "Write the heap to an HPROF file.", dumpHeap,
     {.parameters = kDumpParameters, .impact = kByHeap, .isInBean = false, .suspension = Suspension::Ignored}},
    {"GC.heap_info", "Say how full the heap and each memory pool are.", describeHeap,
     {.suspension = Suspension::Ignored}},
    {"GC.run", "Collect the whole heap.", collect, {.impact = kByHeap, .suspension = Suspension::Ignored}},
    {"GC.run_finalization", "Run the finalizers that are due.", runFinalizers,
     {.impact = "Medium: Depends on the finalizers."}},
    {"GC.finalizer_info", "Count the objects that wait for their finalizers, by class.", listFinalizable,
     {.impact = "Medium"}},
    {"Dump.system", "Write a core file for vm-ddr, which holds the heap and the environment. The program goes on.",
     dumpSystem,
     {.parameters = kSystemDumpParameters, .impact = kByHeap, .isInBean = false, .suspension = Suspension::Ignored}},
    {"VM.metaspace", "Say how much memory the metadata of classes takes.", describeMetaspace,
     {.suspension = Suspension::Ignored}},
    {"VM.native_memory", "List the VM's own memory by category. It is always counted.", describeNativeMemory,
     {.parameters = kNativeParameters, .suspension = Suspension::Ignored}},
};
// clang-format on

}  // namespace
}  // namespace vm::commands
