#include "vm/flags/fixed_flags.h"

#include <fmt/core.h>

#include "vm/support/text.h"

namespace vm::flags {
namespace {

// Each flag is written as on the command line, with the value that it has here.
struct FixedGroup {
  std::string_view flags;
  std::string_view whyRefused;
};

constexpr FixedGroup kFixedGroups[] = {
    // Launchers and libraries ask for these, to learn the sizes of objects and what the collector and compiler do.
    {"+UseCompressedOops +UseCompressedClassPointers +CompactStrings +UseTLAB "
     "-UseG1GC -UseParallelGC -UseSerialGC -UseShenandoahGC -UseZGC -UseStringDeduplication "
     "G1HeapRegionSize=0 G1ReservePercent=0 InitiatingHeapOccupancyPercent=0 -UseLargePages -UseNUMA "
     "-UseBiasedLocking LockingMode=2 -OmitStackTraceInFastThrow +TieredCompilation "
     "UseSSE=4 +UseFMA",
     ""},

    {"AllocateHeapAt=", "the heap is always in ordinary memory"},
    {"-AllowParallelDefineClass -AlwaysLockClassLoader -IgnoreEmptyClassPaths -RelaxAccessControlCheck",
     "classes are loaded and checked only as the specification says"},
    {"+RegisterFinalizersAtInit", "an object is registered for finalisation only by Object's constructor"},
    {"-PreserveAllAnnotations", "reflection sees only the annotations that are retained at run time"},
    {"+JavaMonitorsInStackTrace -ShowCarrierFrames", "a stack always shows its locks, and never its carrier's frames"},
    {"-HeapDumpBeforeFullGC -HeapDumpAfterFullGC FullGCHeapDumpLimit=0",
     "no dump is written at a collection; use -Xdump or jcmd GC.heap_dump"},
    {"AbortVMOnException= AbortVMOnExceptionMessage=", "use -Xdump:system:events=systhrow,filter=CLASS"},
    {"-AbortVMOnSafepointTimeout -AbortVMOnVMOperationTimeout -AbortVMOnCompilationFailure -AbortVMOnAOTCodeFailure",
     "the VM never ends itself for being slow, or for a method that it cannot compile"},
    {"-ShowMessageBoxOnError -PauseAtStartup -PauseAtExit PauseAtStartupFile=",
     "the VM never waits for a native debugger; start it under one, or use -XX:OnError"},
    {"SelfDestructTimer=0", "the VM has no time limit; use timeout(1)"},
    {"-DTraceAllocProbes -DTraceMethodProbes -DTraceMonitorProbes -ExtendedDTraceProbes TraceJVMTI= "
     "LogClassLoadingCauseFor= DiagnoseSyncOnValueBasedClasses=0",
     "there are no such probes; use -Xtrace or an agent"},
    {"-UseOprofile", "use -Xprof, or perf with -Xjit:perf-map"},
    {"-PerfDataSaveToFile PerfDataSaveFile=", "the performance counters are not saved at exit"},
    {"-LogCompilation -PrintAssembly -PrintOptoAssembly -PrintInlining -PrintIntrinsics -PrintInterpreter "
     "-PrintNMethods -PrintNativeNMethods -PrintSignatureHandlers -PrintAdapterHandlers -PrintMethodHandleStubs "
     "-PrintStubCode -PrintMethodData -PrintCompilation2 -PrintTieredEvents -TraceDeoptimization -TraceTypeProfile "
     "-TraceCompilerThreads -TraceSpilling -CIPrintCompileQueue -CompilerDirectivesPrint",
     "the compiler has its own reports; use -Xjit:verbose or -Xjit:dump=PATTERN"},
    {"-PrintCodeCache -PrintCodeCacheOnCompilation -PrintCodeHeapAnalytics -PrintStringTableStatistics "
     "-PrintMetaspaceStatisticsAtExit -PrintMemoryMapAtExit -PrintVMInfoAtExit -PrintTouchedMethodsAtExit "
     "-PrintCompilerMemoryStatisticsAtExit -PrintMethodFlushingStatistics -PrintBiasedLockingStatistics "
     "-PrintPreciseBiasedLockingStatistics -PrintPreciseRTMLockingStatistics",
     "there is no such report; use jcmd, -Xjit:stats or -verbose:memory"},
    {"-PrintSharedArchiveAndExit -PrintSharedDictionary -DumpSharedSpaces -RequireSharedSpaces",
     "the snapshot takes the place of HotSpot's archive of classes; use -Xshare"},
    {"ArchiveClassesAtExit= DumpLoadedClassList= AOTCacheOutput=",
     "that file would not be written, since only HotSpot could use it"},
    {"-PrintFlagsRanges", "-X lists the ranges"},
    {"CompilerDirectivesFile=", "use -XX:CompileCommandFile"},
    {"-EnableJVMCI -UseJVMCICompiler -UseGraalJIT -WhiteBoxAPI", "HotSpot's internal interfaces do not exist here"},
    {"+VMContinuations", "a virtual thread is never bound to a platform thread"},
    {"hashCode=5", "identity hash codes are made in only one way"},
};

template <typename Visit>
void forEachWord(std::string_view words, Visit visit) {
  while (!words.empty()) visit(takeUntil(words, ' '));
}

FixedFlag parseFixed(std::string_view word, std::string_view whyRefused) {
  if (word[0] == '+' || word[0] == '-') return {word.substr(1), word[0] == '+' ? "true" : "false", whyRefused};
  const std::string_view name = takeUntil(word, '=');
  return {name, word, whyRefused};
}

}  // namespace

std::vector<FixedFlag> fixedFlags() {
  std::vector<FixedFlag> flags;
  for (const FixedGroup& group : kFixedGroups)
    forEachWord(group.flags, [&](std::string_view word) { flags.push_back(parseFixed(word, group.whyRefused)); });
  return flags;
}

std::string refusedFlagsTable() {
  std::string table = "| Accepted only as | Because |\n| --- | --- |\n";
  for (const FixedGroup& group : kFixedGroups) {
    if (group.whyRefused.empty()) continue;
    std::string flags;
    forEachWord(group.flags,
                [&](std::string_view word) { flags += fmt::format("{}`{}`", flags.empty() ? "" : ", ", word); });
    table += fmt::format("| {} | {} |\n", flags, group.whyRefused);
  }
  return table;
}

}  // namespace vm::flags
