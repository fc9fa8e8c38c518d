// The test EveryFlag passes each flag of each JDK, and so fails for a flag that is in no class.
#include "vm/flags/tuning_flags.h"

#include <string>

#include "vm/support/text.h"

namespace vm::flags {
namespace {

// A * stands for any text. Only families that no honoured flag resembles have one, so that a mistyped limit is refused.
constexpr std::string_view kTuningFlags =
    // HotSpot's collectors
    "G1* Z* Shenandoah* Epsilon* StringDeduplication* AdaptiveSizeDecrementScaleFactor "
    "AdaptiveSizeMajorGCDecayTimeScale AdaptiveSizePolicyCollectionCostMargin AdaptiveSizePolicyInitializingSteps "
    "AdaptiveSizePolicyOutputInterval AdaptiveSizePolicyWeight AdaptiveSizeThroughPutPolicy AdaptiveTimeWeight "
    "AggressiveHeap AlwaysActAsServerClassMachine AlwaysPreTouchStacks AlwaysTenure ArrayAllocatorMallocLimit "
    "BaseFootPrintEstimate ClassUnloadingWithConcurrentMark DelayCompilerStubsGeneration "
    "GCCardSizeInBytes GCDrainStackTargetSize GCLockerEdenExpansionPercent "
    "GCLockerRetryAllocationCount GCParallelVerificationEnabled GCPauseIntervalMillis GCTimeRatio HeapBaseMinAddress "
    "HeapFirstMaximumCompactionCount HeapMaximumCompactionInterval HeapSearchSteps HeapSizePerGCThread "
    "InitialSurvivorRatio InitialTenuringThreshold InjectGCWorkerCreationFailure MarkStackSize MarkStackSizeMax "
    "MarkSweepAlwaysCompactCount MarkSweepDeadRatio MaxGCMinorPauseMillis "
    "MaxTenuringThreshold MinHeapDeltaBytes MinSurvivorRatio MinTLABSize NUMAChunkResizeWeight "
    "NUMAInterleaveGranularity NUMAPageScanRate NUMASpaceResizeRate NUMAStats NeverActAsServerClassMachine "
    "NeverTenure NewRatio NewSizeThreadIncrease ObjectCountCutOffPercent OldPLABSize OldSize PLABWeight "
    "PSChunkLargeArrays ParGCArrayScanChunk ParallelGCBufferWastePct ParallelOldDeadWoodLimiterMean "
    "ParallelOldDeadWoodLimiterStdDev ParallelRefProcBalancingEnabled ParallelRefProcEnabled PausePadding "
    "PreTouchParallelChunkSize PrefetchCopyIntervalInBytes PrefetchFieldsAhead PrefetchScanIntervalInBytes "
    "PretenureSizeThreshold PrintHeapAtSIGBREAK ProcessDistributionStride PromotedPadding "
    "QueuedAllocationWarningCount RefDiscoveryPolicy ReferencesPerThread ResizePLAB ResizeTLAB ScavengeBeforeFullGC "
    "ScavengeRootsInCode ShrinkHeapInSteps SoftMaxHeapSize SurvivorPadding SurvivorRatio TLABAllocationWeight "
    "TLABRefillWasteFraction TLABSize TLABStats TLABWasteIncrement TLABWasteTargetPercent TargetPLABWastePct "
    "TargetSurvivorRatio TenuredGenerationSizeIncrement TenuredGenerationSizeSupplement "
    "TenuredGenerationSizeSupplementDecay ThresholdTolerance UseAdaptiveGenerationSizePolicyAtMajorCollection "
    "UseAdaptiveGenerationSizePolicyAtMinorCollection UseAdaptiveNUMAChunkSizing UseAdaptiveSizeDecayMajorGCCost "
    "UseAdaptiveSizePolicy UseAdaptiveSizePolicyFootprintGoal UseAdaptiveSizePolicyWithSystemGC UseCondCardMark "
    "UseDynamicNumberOfCompilerThreads UseDynamicNumberOfGCThreads UseMaximumCompactionOnSystemGC UseNUMAInterleaving "
    "UsePSAdaptiveSurvivorSizePolicy WorkStealingHardSpins WorkStealingSleepMillis WorkStealingSpinToYieldRatio "
    "WorkStealingYieldsBeforeSleep YoungGenerationSizeIncrement YoungGenerationSizeSupplement "
    "YoungGenerationSizeSupplementDecay YoungPLABSize "
    // Its compilers and interpreter
    "C1* Tier* JVMCI* Use*Intrinsic* AVX3Threshold AbortVMOnSafepointTimeoutDelay AbortVMOnVMOperationTimeoutDelay "
    "AggressiveUnboxing AliasLevel AlignVector AllocateInstancePrefetchLines AllocatePrefetchDistance "
    "AllocatePrefetchInstr AllocatePrefetchLines AllocatePrefetchStepSize AllocatePrefetchStyle "
    "AllowVectorizeOnDemand AlwaysAtomicAccesses AlwaysCompileLoopMethods AlwaysRecordEvolDependencies "
    "AlwaysRestoreFPU AlwaysSafeConstructors ArrayCopyLoadStoreMaxElem ArrayOperationPartialInlineSize "
    "AutoVectorizationOverrideProfitability BCEATraceLevel BiasedLockingBulkRebiasThreshold "
    "BiasedLockingBulkRevokeThreshold BlockLayoutByFrequency BlockLayoutMinDiamondPercentage BlockLayoutRotateLoops "
    "BootstrapJVMCI CICompilerCountPerCPU CIPrintCompilerName CaptureBailoutInformation "
    "CheckIntrinsics ClipInlining CodeCacheExpansionSize CodeCacheMinBlockLength CodeCacheSegmentSize "
    "CodeEntryAlignment CompilationMode CompileThreshold CompileThresholdScaling "
    "CompilerDirectivesIgnoreCompileCommands CompilerDirectivesLimit CompilerThreadPriority CompilerThreadStackSize "
    "ConditionalMoveLimit ControlIntrinsic DebugInlinedCalls DebugNonSafepoints DeferInitialCardMark "
    "DeoptimizeNMethodBarriersALot DeoptimizeOnAllocationException DisableIntrinsic DoEscapeAnalysis "
    "DoReserveCopyInSuperWord DominatorSearchLimit DontCompileHugeMethods DumpReplayDataOnError DuplicateBackedge "
    "EagerJVMCI EliminateAllocationArraySizeLimit EliminateAllocationFieldsLimit EliminateAllocations "
    "EliminateAutoBox EliminateLocks EliminateNestedLocks EnableJVMCIProduct EnableVectorAggressiveReboxing "
    "EnableVectorReboxing EnableVectorSupport EnableX86ECoreOpts EscapeAnalysisTimeout EstimateArgEscape "
    "ExpandSubTypeCheckAtParseTime FoldStableValues ForceUnreachable FreqInlineSize HotMethodDetectionLimit "
    "IdealizeClearArrayNode ImplicitNullChecks IncreaseFirstTierCompileThresholdAt IncrementalInline "
    "IncrementalInlineForceCleanup IncrementalInlineMH IncrementalInlineVirtual InitArrayShortSize "
    "InitialCodeCacheSize Inline InlineArrayCopy InlineCacheBufferSize InlineClassNatives InlineDataFile "
    "InlineFrequencyCount InlineFrequencyRatio InlineMathNatives InlineNIOCheckIndex InlineNatives InlineObjectCopy "
    "InlineObjectHash InlineReflectionGetCallerClass InlineSecondarySupersTest InlineSmallCode "
    "InlineSynchronizedMethods InlineThreadNatives InlineUnsafeOps IntelJccErratumMitigation InteriorEntryAlignment "
    "InterpreterProfilePercentage LargePageHeapSizeThreshold LibJVMCICompilerThreadHidden LiveNodeCountInliningCutoff "
    "LogTouchedMethods LoopMaxUnroll LoopMultiversioning LoopOptsCount LoopPercentProfileLimit LoopStripMiningIter "
    "LoopStripMiningIterShortLoop LoopUnrollLimit LoopUnrollMin LoopUnswitching MaxBCEAEstimateLevel "
    "MaxBCEAEstimateSize MaxInlineLevel MaxInlineSize MaxJumpTableSize MaxJumpTableSparseness MaxLabelRootDepth "
    "MaxLoopPad MaxNodeLimit MaxRecursiveInlineLevel MaxTrivialSize MergeStores MethodFlushing "
    "MinInlineFrequencyRatio MinInliningThreshold MinJumpTableSize MinPassesBeforeFlush MonitorUsedDeflationThreshold "
    "MultiArrayExpandLimit NmethodSweepActivity NodeLimitFudgeFactor NonNMethodCodeHeapSize NonProfiledCodeHeapSize "
    "NumberOfLoopInstrToAlign OnStackReplacePercentage OptimizeExpensiveOps OptimizeFill OptimizePtrCompare "
    "OptimizeStringConcat OptimizeUnstableIf OptoBundling OptoLoopAlignment OptoRegScheduling OptoScheduling "
    "PartialPeelAtUnsignedTests PartialPeelLoop PartialPeelNewPhiDelta PerBytecodeRecompilationCutoff "
    "PerBytecodeTrapLimit PerMethodRecompilationCutoff PerMethodSpecTrapLimit PerMethodTrapLimit "
    "PostLoopMultiversioning PreferInterpreterNativeStubs PreserveFramePointer PrintAssemblyOptions PrintBootstrap "
    "ProfileDynamicTypes ProfileExceptionHandlers ProfileInterpreter ProfileMaturityPercentage ProfiledCodeHeapSize "
    "RTMAbortRatio RTMAbortThreshold RTMLockingCalculationDelay RTMLockingThreshold RTMRetryCount RTMSpinLoopCount "
    "RTMTotalCountIncrRate RangeCheckElimination ReassociateInvariants ReduceAllocationMerges ReduceBulkZeroing "
    "ReduceFieldZeroing ReduceInitialCardMarks ReduceNumberOfCompilerThreads RepeatCompilation ReplayCompiles "
    "ReplayDataFile ReplayIgnoreInitErrors ReplayReduce ReplaySuppressInitializers RewriteBytecodes "
    "RewriteFrequentPairs SegmentedCodeCache SkipTier2IfPossible SpecTrapLimitExtraEntries SpecialArraysEquals "
    "SpecialEncodeISOArray SpecialStringCompareTo SpecialStringEquals SpecialStringIndexOf SplitIfBlocks "
    "StartAggressiveSweepingAt StressCCP StressCodeAging StressGCM StressIGVN StressIncrementalInlining StressLCM "
    "StressLdcRewrite StressMacroExpansion StressSecondarySupers StressSeed StressUnstableIfTraps "
    "SuperWordAutomaticAlignment SuperWordLoopUnrollAnalysis SuperWordReductions "
    "SuperWordStoreToLoadForwardingFailureDetection SweeperThreshold TimeLinearScan TrackedInitializationLimit "
    "TrapBasedNullChecks TrapBasedRangeChecks TrustFinalNonStaticFields TypeProfileArgsLimit TypeProfileLevel "
    "TypeProfileMajorReceiverPercent TypeProfileParmsLimit TypeProfileSubTypeCheckCommonThreshold TypeProfileWidth "
    "UseBimorphicInlining UseBootstrapCallInfo UseCodeAging UseCodeCacheFlushing UseCountedLoopSafepoints "
    "UseCounterDecay UseInlineCaches UseInlineDepthForSpeculativeTypes UseInterpreter UseJVMCINativeLibrary "
    "UseJumpTables UseLoopCounter UseLoopInvariantCodeMotion UseLoopPredicate UseNewCode UseNewCode2 UseNewCode3 "
    "UseOnStackReplacement UseOnlyInlinedBimorphic UseOptoBiasInlining UseProfiledLoopPredicate UseRTMDeopt "
    "UseRTMForStackLocks UseRTMLocking UseRTMXendForLockBusy UseSecondarySupersCache UseSecondarySupersTable "
    "UseSubwordForMaxVector UseSuperWord UseSwitchProfiling UseTypeProfile UseTypeSpeculation UseVectorCmov "
    "UseVectorMacroLogic UseVectorStubs UseVtableBasedCHA ValueMapInitialSize ValueMapMaxLoopSize ValueSearchLimit "
    "X86ICacheSync "
    // The instructions that its compilers use
    "UseAES UseAPX UseAddressNop UseBMI1Instructions UseBMI2Instructions UseCLMUL UseCMoveUnconditionally "
    "UseCountLeadingZerosInstruction UseCountTrailingZerosInstruction UseDivMod UseFPUForSpilling UseFastStosb "
    "UseIncDec UseKNLSetting UseNewLongLShift UsePopCountInstruction UseSHA UseStoreImmI16 UseStoreStoreForCtor "
    "UseUnalignedAccesses UseUnalignedLoadStores UseXMMForArrayCopy UseXMMForObjInit UseXmmI2D UseXmmI2F "
    "UseXmmLoadAndClearUpper UseXmmRegToRegMoveAll "
    // Its archives of classes, which are only a cache
    "AOT* AllowArchivingWithJavaAgent ArchiveRelocationMode AutoCreateSharedArchive DynamicDumpSharedSpaces "
    "ExtraSharedClassListFile RecordDynamicDumpInfo SharedArchiveConfigFile SharedArchiveFile SharedBaseAddress "
    "SharedClassListFile SharedSymbolTableBucketSize UseSharedSpaces VerifySharedSpaces "
    // Its metadata, threads, locks and use of the system
    "JavaPriority*_To_OSPriority AdjustStackSizeForTLS AllowUserSignalHandlers AsyncDeflationInterval "
    "AsyncLogBufferSize AvgMonitorsPerThreadEstimate BiasedLockingDecayTime BiasedLockingStartupDelay "
    "CompressedClassSpaceSize CriticalJNINatives DisablePrimordialThreadGuardPages DoJVMTIVirtualThreadTransitions "
    "DontYieldALot DumpPrivateMappingsInCore DumpSharedMappingsInCore DynamicallyResizeSystemDictionaries "
    "EagerXrunInit EnableThreadSMRStatistics ErrorLogPrintCodeLimit ErrorLogSecondaryErrorDetails ErrorLogTimeout "
    "ExecutingUnitTests ExtensiveErrorReports FilterSpuriousWakeups ForceTimeHighResolution "
    "GuaranteedAsyncDeflationInterval GuaranteedSafepointInterval HandshakeALot HandshakeTimeout LargePageSizeInBytes "
    "LightweightFastLockingSpins LoadExecStackDllInVMThread LogEvents LogEventsBufferEntries MallocLimit "
    "MallocMaxTestWords MaxJNILocalCapacity MaxMetaspaceExpansion MaxMetaspaceFreeRatio MetaspaceGuardAllocations "
    "MetaspaceHandleDeallocations MetaspaceReclaimPolicy MetaspaceSize MinMetaspaceExpansion MinMetaspaceFreeRatio "
    "MonitorDeflationMax MonitorUnlinkBatch NativeMemoryTracking NoAsyncDeflationProgressMax "
    "PerfAllowAtExitRegistration PerfBypassFileSystemCheck PerfDataMemorySize PerfMaxStringConstLength "
    "PreferContainerQuotaForCPUCount RestrictReservedStack SafepointALot SafepointTimeout SafepointTimeoutDelay "
    "SerializeVMOutput ServiceThreadCleanupInterval ShowRegistersOnAssert StackRedPages StackReservedPages "
    "StackShadowPages StackYellowPages StringTableSize SymbolTableSize THPStackMitigation ThreadPriorityPolicy "
    "ThreadPriorityVerbose TimerSlack TrimNativeHeapInterval UnguardOnExecutionViolation UnlockDiagnosticVMOptions "
    "UnlockExperimentalVMOptions UseCompactObjectHeaders UseContainerCpuShares UseCpuAllocPath "
    "UseCriticalCompilerThreadPriority UseCriticalJavaThreadPriority UseEmptySlotsInSupers UseFastJNIAccessors "
    "UseFastUnorderedTimeStamps UseHeavyMonitors UseHugeTLBFS UseLargePagesIndividualAllocation "
    "UseLinuxPosixThreadCPUClocks UseMadvPopulateWrite UseNotificationThread UseObjectMonitorTable UseSHM "
    "UseSystemMemoryBarrier UseThreadPriorities UseThreadsLockThrottleLock UseTransparentHugePages "
    "UserThreadWaitAttemptsAtExit VMThreadPriority VMThreadStackSize VerifyAdapterCalls "
    "VerifyArchivedFields VerifyBeforeExit VerifyBeforeIteration VerifyConstraintCasts VerifyDuringGC "
    "VerifyDuringStartup VerifyGCLevel VerifyGCStartAt VerifyGCType VerifyMethodHandles VerifyObjectStartArray "
    "VerifyReceiverTypes VerifyRememberedSets VerifySecondarySupers VerifyStringTableAtExit VerifySubSet";

}  // namespace

bool isTuningFlag(std::string_view name) {
  for (std::string_view rest = kTuningFlags; !rest.empty();) {
    const std::string_view word = takeUntil(rest, ' ');
    if (word.find('*') == word.npos ? word == name : matchesPattern(std::string(word), std::string(name))) return true;
  }
  return false;
}

std::vector<std::string_view> tuningFlagNames() {
  std::vector<std::string_view> names;
  for (std::string_view rest = kTuningFlags; !rest.empty();) {
    if (const std::string_view word = takeUntil(rest, ' '); word.find('*') == word.npos) names.push_back(word);
  }
  return names;
}

}  // namespace vm::flags
