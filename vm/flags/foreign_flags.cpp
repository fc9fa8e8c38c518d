// The test EveryFlag passes each flag of each JDK, and so fails for a flag that is in no class.
#include "vm/flags/foreign_flags.h"

#include <fmt/core.h>

#include <algorithm>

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
    {"+UseCompressedOops +UseCompressedClassPointers ObjectAlignmentInBytes=8 +CompactStrings +UseTLAB "
     "-UseG1GC -UseParallelGC -UseSerialGC -UseShenandoahGC -UseZGC -UseStringDeduplication "
     "G1HeapRegionSize=0 G1ReservePercent=0 InitiatingHeapOccupancyPercent=0 -UseLargePages -UseNUMA "
     "-UseBiasedLocking LockingMode=2 -OmitStackTraceInFastThrow +TieredCompilation "
     "UseSSE=4 UseAVX=2 +UseFMA MaxVectorSize=32",
     ""},

    {"AllocateHeapAt=", "the heap is always in ordinary memory"},
    {"-AllowParallelDefineClass -AlwaysLockClassLoader -IgnoreEmptyClassPaths -RelaxAccessControlCheck",
     "classes are loaded and checked only as the specification says"},
    {"+RegisterFinalizersAtInit", "an object is registered for finalisation only by Object's constructor"},
    {"-PreserveAllAnnotations", "reflection sees only the annotations that are retained at run time"},
    {"+JavaMonitorsInStackTrace -PrintExtendedThreadInfo -PrintConcurrentLocks -ShowCarrierFrames",
     "the thread dump of SIGQUIT has one form; jcmd Thread.print has options"},
    {"-HeapDumpBeforeFullGC -HeapDumpAfterFullGC FullGCHeapDumpLimit=0",
     "no dump is written at a collection; use -Xdump or jcmd GC.heap_dump"},
    {"AbortVMOnException= AbortVMOnExceptionMessage=", "use -Xdump:system:events=systhrow,filter=CLASS"},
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
     "-TraceCompilerThreads -TraceSpilling",
     "the compiler has its own reports; use -Xjit:verbose or -Xjit:dump=PATTERN"},
    {"-PrintCodeCache -PrintCodeCacheOnCompilation -PrintCodeHeapAnalytics -PrintStringTableStatistics "
     "-PrintMetaspaceStatisticsAtExit -PrintMemoryMapAtExit -PrintVMInfoAtExit -PrintTouchedMethodsAtExit "
     "-PrintCompilerMemoryStatisticsAtExit -PrintMethodFlushingStatistics -PrintBiasedLockingStatistics "
     "-PrintPreciseBiasedLockingStatistics -PrintPreciseRTMLockingStatistics",
     "there is no such report; use jcmd, -Xjit:stats or -verbose:memory"},
    {"-PrintSharedArchiveAndExit -PrintSharedDictionary -DumpSharedSpaces -RequireSharedSpaces",
     "the snapshot takes the place of HotSpot's archive of classes; use -Xshare"},
    {"-PrintFlagsRanges", "-X lists the ranges"},
    {"CompilerDirectivesFile=", "use -XX:CompileCommandFile"},
    {"-EnableJVMCI -UseJVMCICompiler -UseGraalJIT -WhiteBoxAPI", "HotSpot's internal interfaces do not exist here"},
    {"hashCode=5", "identity hash codes are made in only one way"},
};

// In a name, * stands for any text.
constexpr std::string_view kTuningFlags =
    // HotSpot's collectors
    "G1* Z* Shenandoah* Epsilon* GC* *TLAB* *PLAB* *NUMA* *Adaptive* *Survivor* *Tenur* *Generation* MarkS* ParGC* "
    "Parallel* Prefetch* StringDeduplication* WorkStealing* AggressiveHeap AlwaysPreTouchStacks BaseFootPrintEstimate "
    "*ActAsServerClassMachine ArrayAllocatorMallocLimit ClassUnloadingWithConcurrentMark ConcGCThreads "
    "ExplicitGCInvokesConcurrent Heap*Compaction* HeapBaseMinAddress HeapSearchSteps HeapSizePerGCThread "
    "InjectGCWorkerCreationFailure MaxGCMinorPauseMillis MaxGCPauseMillis MaxHeapFreeRatio MinHeapDeltaBytes "
    "MinHeapFreeRatio NewRatio NewSizeThreadIncrease ObjectCountCutOffPercent OldSize PSChunkLargeArrays "
    "PausePadding PreTouchParallelChunkSize PretenureSizeThreshold PrintHeapAtSIGBREAK ProcessDistributionStride "
    "PromotedPadding QueuedAllocationWarningCount RefDiscoveryPolicy ReferencesPerThread Scavenge* "
    "ShrinkHeapInSteps SoftMaxHeapSize ThresholdTolerance UseCondCardMark UseDynamicNumberOf* "
    "UseMaximumCompactionOnSystemGC "
    // Its compilers and interpreter
    "C1* CI* Tier* JVMCI* *Inlin* *Loop* *Intrinsic* *Profil* *Vector* *SuperWord* *CodeCache* *CodeHeap* *RTM* "
    "Allocate*Prefetch* BlockLayout* Eliminate* Optimize* Opto* PartialPeel* Per*Cutoff Per*Limit Reduce*Zeroing "
    "Replay* Special* Stress* Trap* Value* *BCEA* *JumpTable* *Threshold AggressiveUnboxing AliasLevel "
    "AbortVMOn* AlwaysAtomicAccesses AlwaysRecordEvolDependencies AlwaysRestoreFPU AlwaysSafeConstructors "
    "ArrayCopyLoadStoreMaxElem BootstrapJVMCI CaptureBailoutInformation CodeEntryAlignment CompilationMode "
    "CompileThresholdScaling Compiler* ConditionalMoveLimit DebugNonSafepoints DeferInitialCardMark "
    "DelayCompilerStubsGeneration Deoptimize* DoEscapeAnalysis DominatorSearchLimit DontCompileHugeMethods "
    "DumpReplayDataOnError DuplicateBackedge EagerJVMCI EnableJVMCIProduct EnableX86ECoreOpts EscapeAnalysisTimeout "
    "EstimateArgEscape ExpandSubTypeCheckAtParseTime FoldStableValues ForceUnreachable HotMethodDetectionLimit "
    "IdealizeClearArrayNode ImplicitNullChecks IncreaseFirstTierCompileThresholdAt InitArrayShortSize "
    "IntelJccErratumMitigation InteriorEntryAlignment LibJVMCICompilerThreadHidden LogTouchedMethods MaxLabelRootDepth "
    "MaxNodeLimit MaxTrivialSize MergeStores MethodFlushing MinPassesBeforeFlush MultiArrayExpandLimit "
    "NmethodSweepActivity NodeLimitFudgeFactor OnStackReplacePercentage PreferInterpreterNativeStubs "
    "PreserveFramePointer PrintAssemblyOptions PrintBootstrap RangeCheckElimination "
    "ReassociateInvariants ReduceAllocationMerges ReduceInitialCardMarks ReduceNumberOfCompilerThreads "
    "RepeatCompilation RewriteBytecodes RewriteFrequentPairs SkipTier2IfPossible SpecTrapLimitExtraEntries "
    "SplitIfBlocks StartAggressiveSweepingAt TimeLinearScan "
    "TrackedInitializationLimit TrustFinalNonStaticFields UseBootstrapCallInfo UseCodeAging UseCounterDecay "
    "UseInterpreter UseJVMCINativeLibrary UseNewCode* UseOnStackReplacement UseSecondarySupers* UseTypeSpeculation "
    "UseVtableBasedCHA X86ICacheSync "
    // The instructions that its compilers use
    "UseAES UseAPX UseAddressNop UseBMI* UseCLMUL UseCMoveUnconditionally UseCount*ZerosInstruction UseDivMod "
    "UseFPUForSpilling UseFastStosb UseIncDec UseKNLSetting UseNewLongLShift UsePopCountInstruction UseSHA "
    "UseStoreImmI16 UseStoreStoreForCtor UseUnaligned* UseXMM* UseXmm* "
    // Its archives of classes, which are only a cache
    "AOT* Archive* Shared* *SharedSpaces AllowArchivingWithJavaAgent AutoCreateSharedArchive DumpLoadedClassList "
    "ExtraSharedClassListFile RecordDynamicDumpInfo "
    // Its metadata, threads, locks and use of the system
    "*Metaspace* *BiasedLocking* *Deflation* *Priority* *Safepoint* Handshake* LargePage* Malloc* Stack*Pages "
    "Verify* AdjustStackSizeForTLS AllowUserSignalHandlers AsyncLogBufferSize AvgMonitorsPerThreadEstimate "
    "CompressedClassSpaceSize CriticalJNINatives DisablePrimordialThreadGuardPages DisplayVMOutput "
    "DoJVMTIVirtualThreadTransitions DontYieldALot Dump*MappingsInCore DynamicallyResizeSystemDictionaries "
    "EagerXrunInit EnableThreadSMRStatistics ErrorLog* ExecutingUnitTests ExtensiveErrorReports "
    "FilterSpuriousWakeups ForceTimeHighResolution LightweightFastLockingSpins LoadExecStackDllInVMThread LogEvents* "
    "MaxJNILocalCapacity MonitorUnlinkBatch NativeMemoryTracking PerfAllowAtExitRegistration "
    "PerfBypassFileSystemCheck PerfDataMemorySize PerfMaxStringConstLength "
    "PreferContainerQuotaForCPUCount RestrictReservedStack SerializeVMOutput ServiceThreadCleanupInterval "
    "ShowRegistersOnAssert StringTableSize SymbolTableSize THPStackMitigation TimerSlack TrimNativeHeapInterval "
    "UnguardOnExecutionViolation Unlock*VMOptions UseCompactObjectHeaders UseContainerCpuShares UseCpuAllocPath "
    "UseEmptySlotsInSupers UseFastJNIAccessors UseFastUnorderedTimeStamps UseHeavyMonitors UseHugeTLBFS "
    "UseLargePagesIndividualAllocation UseLinuxPosixThreadCPUClocks UseMadvPopulateWrite UseNotificationThread "
    "UseObjectMonitorTable UseSHM UseSystemMemoryBarrier UseThreadPriorities "
    "UseThreadsLockThrottleLock UseTransparentHugePages UserThreadWaitAttemptsAtExit VMContinuations "
    "VMThreadStackSize";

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

bool isTuningFlag(std::string_view name) {
  const std::string text(name);
  bool isListed = false;
  forEachWord(kTuningFlags, [&](std::string_view word) {
    isListed = isListed || (word.find('*') == word.npos ? word == name : matchesPattern(std::string(word), text));
  });
  return isListed;
}

std::vector<std::string_view> tuningFlagNames() {
  std::vector<std::string_view> names;
  forEachWord(kTuningFlags, [&](std::string_view word) {
    if (word.find('*') == word.npos) names.push_back(word);
  });
  return names;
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
