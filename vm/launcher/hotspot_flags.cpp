// Accepts -XX:+Name, -XX:-Name and -XX:Name=value, which scripts written for HotSpot pass. A flag that the VM honours
// is declared beside the code that it controls. This file looks up that declaration, and ignores or refuses the other
// flags.
#include <fmt/core.h>

#include <algorithm>

#include "options/parsing.h"
#include "vm/launcher/options.h"

namespace vm::launcher {
namespace {

using Value = std::string_view;

Problem refuseFlightRecorder(Options& /*options*/, Value text) {
  return text == "-" ? "" : "Flight Recorder is not supported by this VM";
}

// These flags tune parts that this VM does not have. A name that ends in * matches every flag with that prefix.
constexpr Value kIgnoredFlags =
    "G1* Z* Shenandoah* CMS* Tier* Print* Trace* TLAB* GC* HeapDump* Compile* Inline* MaxInline* Loop* Shared* "
    "StringDeduplication* AdaptiveSize* C1* AOT* "
    "UseSerialGC UseParallelGC UseParallelOldGC UseG1GC UseZGC UseShenandoahGC UseConcMarkSweepGC UseParNewGC "
    "UseEpsilonGC UseAdaptiveSizePolicy UseAES UseAVX UseBiasedLocking UseCodeCacheFlushing "
    "UseCompactObjectHeaders UseCompressedClassPointers UseCompressedOops UseCondCardMark UseContainerSupport "
    "UseCountedLoopSafepoints "
    "UseDynamicNumberOfCompilerThreads UseDynamicNumberOfGCThreads UseGCLogFileRotation UseGCOverheadLimit "
    "UseLargePages UseNUMA UseOnStackReplacement UsePerfData UseSharedSpaces UseSSE UseStringDeduplication "
    "UseSuperWord UseSystemMemoryBarrier UseThreadPriorities UseTLAB UseTransparentHugePages "
    "AggressiveHeap AlwaysActAsServerClassMachine AlwaysPreTouch ArchiveClassesAtExit AutoBoxCacheMax "
    "AutoCreateSharedArchive BackgroundCompilation BiasedLockingStartupDelay CICompilerCount "
    "ClassUnloadingWithConcurrentMark CompactStrings CompressedClassSpaceSize ConcGCThreads "
    "CrashOnOutOfMemoryError DebugNonSafepoints "
    "DisplayVMOutputToStderr DoEscapeAnalysis DontCompileHugeMethods EliminateAllocations EliminateLocks "
    "DumpLoadedClassList ErrorFile ExplicitGCInvokesConcurrent FreqInlineSize "
    "GuaranteedSafepointInterval "
    "InitialCodeCacheSize InitialTenuringThreshold InitiatingHeapOccupancyPercent LargePageSizeInBytes LogFile "
    "LockingMode LogVMOutput MaxFDLimit MaxGCPauseMillis MaxHeapFreeRatio MaxMetaspaceFreeRatio MaxPermSize "
    "MaxRAM MaxRAMFraction MaxTenuringThreshold MaxTrivialSize MetaspaceSize MinHeapFreeRatio MinHeapSize "
    "MinMetaspaceFreeRatio MinRAMPercentage NativeMemoryTracking NewRatio NumberOfGCLogFiles OldSize "
    "OmitStackTraceInFastThrow OnError OnOutOfMemoryError OptimizeStringConcat ParallelRefProcEnabled "
    "PerfDisableSharedMem PermSize PreserveFramePointer PretenureSizeThreshold ReservedCodeCacheSize ResizePLAB "
    "ResizeTLAB ScavengeBeforeFullGC SegmentedCodeCache SoftMaxHeapSize SoftRefLRUPolicyMSPerMB "
    "ShowCarrierFrames ShowHiddenFrames "
    "StackShadowPages StringTableSize SurvivorRatio TargetSurvivorRatio ThreadPriorityPolicy "
    "TrimNativeHeapInterval TrustFinalNonStaticFields TypeProfileLevel TypeProfileWidth UnlockDiagnosticVMOptions "
    "UnlockExperimentalVMOptions VerifySharedSpaces VMThreadStackSize";

Problem applyHotSpotFlag(options::Values& values, Value text) {
  bool isSwitch = text.starts_with('+') || text.starts_with('-');
  size_t nameEnd = std::min(text.find_first_of("=:"), text.size());
  Value name = isSwitch ? text.substr(1) : text.substr(0, nameEnd);
  Value value = isSwitch ? text.substr(0, 1) : text.substr(std::min(nameEnd + 1, text.size()));

  if (const options::Declaration* option = options::findHotSpotFlag(name))
    return options::setAsHotSpotFlag(*option, values, value);
  std::vector<Value> known = options::hotSpotFlagNames();
  for (Value rest = kIgnoredFlags; !rest.empty();) {
    const Value pattern = takeUntil(rest, ' ');
    if (pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern) return {};
    if (!pattern.ends_with('*')) known.push_back(pattern);
  }
  values.edit<Options>().isFlagUnknown = true;
  return fmt::format("there is no such flag; the nearest is {}", options::nearestWord(name, known));
}

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {options::Topic::HotSpot, "-XX:<FLAG>", options::handler<applyHotSpotFlag>,
     "HotSpot's common flags: honoured, or ignored if they have no meaning here"},
    {"-XX", "+FlightRecorder", options::handler<refuseFlightRecorder>, "refused"},
    {"-XX", "FlightRecorderOptions=<OPTIONS>", options::handler<refuseFlightRecorder>, "refused"},
    {"-XX", "StartFlightRecording[=<OPTIONS>]", options::handler<refuseFlightRecorder>, "refused"},
};
// clang-format on

}  // namespace
}  // namespace vm::launcher
