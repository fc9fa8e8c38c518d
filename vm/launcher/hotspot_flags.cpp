// -XX:+Name, -XX:-Name and -XX:Name=value, as scripts that were written for HotSpot pass them.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "vm/launcher/option_table.h"

namespace vm::launcher {
namespace {

using Value = std::string_view;

template <typename T>
Problem setNumber(T& number, Value text, T min, T max) {
  auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  bool isGood = error == std::errc() && end == text.end() && min <= number && number <= max;
  return isGood ? "" : fmt::format("it needs a number from {} to {}", min, max);
}

Problem setSwitch(bool& setting, Value text, bool whenOn = true) {
  setting = (text == "+") == whenOn;
  return text == "+" || text == "-" ? "" : "it needs + or - before its name";
}

Problem setDirectMemory(Options& options, Value text) {
  size_t bytes = 0;
  Problem problem = setSize(bytes, text);
  options.setProperty("sun.nio.MaxDirectMemorySize", std::to_string(bytes));
  return problem;
}

Problem setHeapDumpPath(Options& options, Value text) {
  options.dumps.heapDumpPath = text;
  return {};
}

Problem setProcessors(Options& options, Value text) {
  return text == "-1" ? "" : setNumber(options.process.processors, text, 1U, 1U << 16);
}

Problem setContendedPadding(Options& options, Value text) {
  uint32_t& width = options.settings.contendedPaddingWidth;
  if (Problem problem = setNumber(width, text, 0U, 8192U)) return problem;
  return width % 8 == 0 ? "" : "it must be a multiple of 8";
}

// As on HotSpot, to verify the boot loader's classes is to verify all, whatever the other flag says.
Problem setLocalVerification(Options& options, Value text) {
  Verification& level = options.settings.verification;
  level = text == "+" ? Verification::All : std::min(level, Verification::OutsideBootLoader);
  return {};
}

Problem setRemoteVerification(Options& options, Value text) {
  Verification& level = options.settings.verification;
  if (level != Verification::All) level = text == "-" ? Verification::None : Verification::OutsideBootLoader;
  return {};
}

Problem refuseFlightRecorder(Options& /*options*/, Value text) {
  return text == "-" ? "" : "Flight Recorder is not supported by this VM";
}

Problem refuseAttach(Options& /*options*/, Value text) {
  return text == "-" ? "" : "the attach mechanism is not supported by this VM";
}

struct Flag {
  Value name;
  Problem (*apply)(Options& options, Value value);  // the value of a switch is + or -
};

constexpr Flag kHonouredFlags[] = {
    {"MaxHeapSize", [](Options& o, Value v) { return setSize(o.heap.maxBytes, v); }},
    {"InitialHeapSize", [](Options& o, Value v) { return setSize(o.heap.initialBytes, v); }},
    {"NewSize", [](Options& o, Value v) { return setSize(o.heap.initialNurseryBytes, v); }},
    {"MaxNewSize", [](Options& o, Value v) { return setSize(o.heap.maxNurseryBytes, v); }},
    {"MaxRAMPercentage", [](Options& o, Value v) { return setNumber(o.maxHeapPercent, v, 0.0, 100.0); }},
    {"InitialRAMPercentage", [](Options& o, Value v) { return setNumber(o.initialHeapPercent, v, 0.0, 100.0); }},
    {"MaxDirectMemorySize", setDirectMemory},
    {"MaxMetaspaceSize", [](Options& o, Value v) { return setSize(o.settings.maxMetadataBytes, v); }},
    {"EnableContended", [](Options& o, Value v) { return setSwitch(o.settings.enableContended, v); }},
    {"RestrictContended", [](Options& o, Value v) { return setSwitch(o.settings.restrictContended, v); }},
    {"ContendedPaddingWidth", setContendedPadding},
    {"ThreadStackSize", [](Options& o, Value v) { return setStackSize(o, std::string(v) + "k"); }},
    {"ActiveProcessorCount", setProcessors},
    {"ParallelGCThreads", [](Options& o, Value v) { return setNumber(o.heap.threads, v, 0U, 1024U); }},
    {"MaxJavaStackTraceDepth",
     [](Options& o, Value v) { return setNumber(o.settings.maxStackTraceDepth, v, 0, INT32_MAX); }},
    {"DisableExplicitGC", [](Options& o, Value v) { return setSwitch(o.heap.allowExplicitCollection, v, false); }},
    {"ClassUnloading", [](Options& o, Value v) { return setSwitch(o.heap.unloadClasses, v); }},
    {"ShowCodeDetailsInExceptionMessages",
     [](Options& o, Value v) { return setSwitch(o.settings.explainNullPointers, v); }},
    {"HeapDumpOnOutOfMemoryError", [](Options& o, Value v) { return setSwitch(o.dumps.dumpsHeapOnOutOfMemory, v); }},
    {"CreateCoredumpOnCrash", [](Options& o, Value v) { return setSwitch(o.dumps.allowsCoreOnCrash, v); }},
    {"HeapDumpPath", setHeapDumpPath},
    {"ExitOnOutOfMemoryError", [](Options& o, Value v) { return setSwitch(o.exitsOnOutOfMemory, v); }},
    {"PrintGC", [](Options& o, Value v) { return setSwitch(o.log.lines, v); }},
    {"UseCompiler", [](Options& o, Value v) { return setSwitch(o.interpretsOnly, v, false); }},
    {"BytecodeVerificationRemote", setRemoteVerification},
    {"BytecodeVerificationLocal", setLocalVerification},
    {"IgnoreUnrecognizedVMOptions", [](Options& o, Value v) { return setSwitch(o.ignoresUnknownOptions, v); }},
    {"StartAttachListener", refuseAttach},
    {"FlightRecorder", refuseFlightRecorder},
    {"FlightRecorderOptions", refuseFlightRecorder},
    {"StartFlightRecording", refuseFlightRecorder},
};

// They tune parts that this VM does not have. A name that ends in * stands for all that start that way.
constexpr Value kIgnoredFlags =
    "G1* Z* Shenandoah* CMS* Tier* Print* Trace* TLAB* GC* HeapDump* Compile* Inline* MaxInline* Loop* Shared* "
    "StringDeduplication* AdaptiveSize* C1* "
    "UseSerialGC UseParallelGC UseParallelOldGC UseG1GC UseZGC UseShenandoahGC UseConcMarkSweepGC UseParNewGC "
    "UseEpsilonGC UseAdaptiveSizePolicy UseAES UseAVX UseBiasedLocking UseCodeCacheFlushing "
    "UseCompressedClassPointers UseCompressedOops UseCondCardMark UseContainerSupport UseCountedLoopSafepoints "
    "UseDynamicNumberOfCompilerThreads UseDynamicNumberOfGCThreads UseGCLogFileRotation UseGCOverheadLimit "
    "UseLargePages UseNUMA UseOnStackReplacement UsePerfData UseSharedSpaces UseSSE UseStringDeduplication "
    "UseSuperWord UseThreadPriorities UseTLAB UseTransparentHugePages "
    "AggressiveHeap AlwaysActAsServerClassMachine AlwaysPreTouch ArchiveClassesAtExit AutoBoxCacheMax "
    "BackgroundCompilation BiasedLockingStartupDelay CICompilerCount "
    "ClassUnloadingWithConcurrentMark CompactStrings CompressedClassSpaceSize ConcGCThreads "
    "CrashOnOutOfMemoryError DebugNonSafepoints DisableAttachMechanism "
    "DisplayVMOutputToStderr DoEscapeAnalysis DontCompileHugeMethods EliminateAllocations EliminateLocks "
    "EnableDynamicAgentLoading ErrorFile ExplicitGCInvokesConcurrent FreqInlineSize GuaranteedSafepointInterval "
    "InitialCodeCacheSize InitialTenuringThreshold InitiatingHeapOccupancyPercent LargePageSizeInBytes LogFile "
    "LogVMOutput MaxFDLimit MaxGCPauseMillis MaxHeapFreeRatio MaxMetaspaceFreeRatio MaxPermSize "
    "MaxRAM MaxRAMFraction MaxTenuringThreshold MaxTrivialSize MetaspaceSize MinHeapFreeRatio MinHeapSize "
    "MinMetaspaceFreeRatio MinRAMPercentage NativeMemoryTracking NewRatio NumberOfGCLogFiles OldSize "
    "OmitStackTraceInFastThrow OnError OnOutOfMemoryError OptimizeStringConcat ParallelRefProcEnabled "
    "PerfDisableSharedMem PermSize PreserveFramePointer PretenureSizeThreshold ReservedCodeCacheSize ResizePLAB "
    "ResizeTLAB ScavengeBeforeFullGC SegmentedCodeCache SoftMaxHeapSize SoftRefLRUPolicyMSPerMB "
    "StackShadowPages StringTableSize SurvivorRatio TargetSurvivorRatio ThreadPriorityPolicy "
    "TrustFinalNonStaticFields TypeProfileLevel TypeProfileWidth UnlockDiagnosticVMOptions "
    "UnlockExperimentalVMOptions VerifySharedSpaces VMThreadStackSize";

}  // namespace

Problem applyHotSpotFlag(Options& options, Value text) {
  bool isSwitch = text.starts_with('+') || text.starts_with('-');
  size_t nameEnd = std::min(text.find_first_of("=:"), text.size());
  Value name = isSwitch ? text.substr(1) : text.substr(0, nameEnd);
  Value value = isSwitch ? text.substr(0, 1) : text.substr(std::min(nameEnd + 1, text.size()));

  std::vector<Value> known;
  for (const Flag& flag : kHonouredFlags) {
    if (flag.name == name) return flag.apply(options, value);
    known.push_back(flag.name);
  }
  Words ignored = splitAt(' ', kIgnoredFlags);
  for (Value pattern : ignored) {
    if (pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern) return {};
    if (!pattern.ends_with('*')) known.push_back(pattern);
  }
  if (options.ignoresUnknownOptions) return {};
  return fmt::format("there is no such flag; the nearest is {}", nearestWord(name, known));
}

}  // namespace vm::launcher
