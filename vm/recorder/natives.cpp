#include "vm/recorder/natives.h"

#include <algorithm>

#include "port/locale_text.h"
#include "port/machine.h"
#include "port/system.h"
#include "vm/jdk/builders/builders.h"
#include "vm/known/tables/intrinsics.h"
#include "vm/linking/initialization.h"
#include "vm/model/core_classes.h"
#include "vm/model/global_roots.h"
#include "vm/recorder/class_extension.h"
#include "vm/recorder/clock.h"
#include "vm/recorder/configuration.h"
#include "vm/recorder/creation.h"
#include "vm/recorder/descriptions.h"
#include "vm/recorder/event_classes.h"
#include "vm/recorder/event_types.h"
#include "vm/recorder/event_writers.h"
#include "vm/recorder/java_texts.h"
#include "vm/recorder/limits.h"
#include "vm/recorder/log.h"
#include "vm/recorder/recording.h"
#include "vm/recorder/stack_traces.h"
#include "vm/recorder/storage.h"
#include "vm/redefinition/subclasses.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/strings.h"

namespace vm::recorder {
namespace {

constexpr auto kJvm = "jdk/jfr/internal/JVM";

// Most of the methods have a receiver until JDK 21, which none of them uses, and are static after that. These adapters
// make both forms from one function, which takes a Thread only if it needs one.
template <auto Function, typename Type = decltype(Function)>
struct Forms;
template <auto Function, typename R, typename... Args>
struct Forms<Function, R (*)(Thread&, Args...)> {
  static R asStatic(Thread& thread, Args... args) { return Function(thread, args...); }
  static R withReceiver(Thread& thread, Handle<Object> /*jvm*/, Args... args) { return Function(thread, args...); }
};
template <auto Function, typename R, typename... Args>
struct Forms<Function, R (*)(Args...)> {
  static R asStatic(Thread& /*thread*/, Args... args) { return Function(args...); }
  static R withReceiver(Thread& /*thread*/, Handle<Object> /*jvm*/, Args... args) { return Function(args...); }
};

template <auto Function>
void bindEither(NativeTable& natives, const char* name, Releases releases = kSince17) {
  natives.bind<Forms<Function>::withReceiver>(kJvm, name, {releases.first, std::min(releases.last, kUntil21.last)});
  natives.bind<Forms<Function>::asStatic>(kJvm, name, {kSince25.first, releases.last});
}
template <auto Function>
void bindStatic(NativeTable& natives, const char* name, Releases releases = kSince17) {
  natives.bind<Forms<Function>::asStatic>(kJvm, name, releases);
}

template <auto Value, typename... Args>
decltype(Value) answer(Args... /*args*/) {
  return Value;
}
template <typename... Args>
void ignore(Args... /*args*/) {}

// The recorder and its output

// The JDK's own tests ask for the failure.
Result<bool> create(Thread& thread, bool simulatesFailure) {
  if (simulatesFailure) return raiseMessage(thread, errors::kIllegalState, "Unable to start Flight Recorder");
  TRY(createRecorder(thread));
  return true;
}

bool isAvailable() { return !isDisabled(); }

void setOutputFile(Thread& thread, Handle<Object> path) {
  if (!path) return setOutput(thread, std::nullopt);
  setOutput(thread, port::encodeInLocale(stringChars(path)).value_or(textOf(path)));
}

// The JDK's periodic thread calls this at least once a second.
bool shouldRotateDisk(Thread& thread) {
  refreshLogLevels();
  return writeEvents(thread);
}

void storeMetadata(Thread& thread, Handle<Array> bytes) {
  setMetadata(thread, {bytes->elements<char>().begin(), bytes->elements<char>().end()});
}

void countLoss(int64_t bytes) { countLostBytes(bytes); }

template <std::atomic<size_t> Limits::*Limit, const options::Range& Allowed, typename T = int64_t>
void setLimit(T value) {
  limits.*Limit = std::clamp<uint64_t>(std::max<T>(value, 0), Allowed.least, Allowed.most);
}

// The JDK gives up on a recording, as when its folder cannot be made. It then throws an error, and the program goes on.
void reportFailure(Handle<Object> message) { logError(textOf(message)); }
void reportUncaught(Handle<Object> /*thread*/, Handle<Object> error) {
  logError("Flight Recorder could not shut down: " + describeThrowable(error));
}

// The VM writes no dump as it crashes, so it only remembers where that would go.
constinit std::atomic<const std::string*> dumpPath = nullptr;
void setDumpPath(Handle<Object> path) { dumpPath = path ? new std::string(textOf(path)) : nullptr; }
Result<Ref<Object>> getDumpPath(Thread& thread) {
  const std::string* path = dumpPath;
  return newString(thread, path != nullptr ? *path : "");
}

// Settings. The JDK also sends those of types that the VM does not write.

void setEnabled(int64_t id, bool isEnabled) {
  if (EventType* type = findEventType(id)) enable(*type, isEnabled);
}

void setSamplingPeriod(int64_t id, int64_t millis) {
  constexpr int64_t kLongestMillis = INT32_MAX;
  EventType* type = findEventType(id);
  if (type == nullptr) return;
  type->periodNanos = std::clamp<int64_t>(millis, 0, kLongestMillis) * port::kNanosPerMilli;
  enable(*type, millis > 0);
}

void setStackTraceEnabled(int64_t id, bool isEnabled) {
  if (EventType* type = findEventType(id)) type->hasStackTrace = isEnabled;
}

bool setThreshold(int64_t id, int64_t ticks) {
  EventType* type = findEventType(id);
  if (type != nullptr) type->thresholdNanos = ticks;
  return type != nullptr;
}

bool setThrottle(int64_t id, int64_t count, int64_t periodMillis) {
  EventType* type = findEventType(id);
  if (type != nullptr) type->throttle.set(count, periodMillis);
  return type != nullptr;
}

bool emitEvent(Thread& thread, int64_t id, int64_t /*ticks*/, int64_t /*occasion*/) {
  const EventType* type = findEventType(id);
  if (type == nullptr || type->source.emit == nullptr || !type->isOn()) return false;
  type->source.emit(*type, thread);
  return true;
}

template <bool IsExcluded>
void exclude(Handle<Object> javaThread) {
  setExcluded(known::Thread::tid.get(javaThread), IsExcluded);
}

// This serves two methods of one name.
bool isThreadOrClassExcluded(Handle<Object> subject) {
  return &subject->type() == coreClasses.classClass ? isUnusableEventClass(classOf(subject))
                                                    : isExcluded(known::Thread::tid.get(subject));
}

Ref<Object> refuseMethodFilters(Handle<Array> classes, Handle<Array> /*methods*/, Handle<Array> /*annotations*/,
                                Handle<Array> /*changes*/) {
  if (classes->length > 0) logWarning("This VM does not support the filters of jdk.MethodTrace and jdk.MethodTiming");
  return nullptr;
}
Ref<Object> noTracedClasses() { return nullptr; }

// Classes of events

// This serves two methods of one name.
Result<int64_t> getTypeId(Thread& thread, Handle<Object> classOrName) {
  if (&classOrName->type() == coreClasses.classClass) return typeIdOf(classOf(classOrName));
  TRY(requireSchema(thread));
  const Layout* layout = findLayout(textOf(classOrName));
  return layout == nullptr ? -1 : layout->id;
}

// A class registers itself, and so gets its configuration, as it is initialised. One that has it already may still be
// in its initialiser on another thread, and waiting for that could deadlock, because the caller holds the JDK's locks.
Result<Ref<Object>> getConfiguration(Thread& thread, Handle<Object> mirror) {
  const Field* field = configurationFieldOf(classOf(mirror));
  if (field == nullptr) return nullptr;
  if (!mirror->loadReference(field->offset)) TRY(initializeClass(thread, classOf(mirror)));
  return mirror->loadReference(field->offset);
}

bool setConfiguration(Handle<Object> mirror, Handle<Object> configuration) {
  const Field* field = configurationFieldOf(classOf(mirror));
  if (field != nullptr) mirror->storeReference(field->offset, configuration);
  return field != nullptr;
}

bool isClassInstrumented(Handle<Object> mirror) { return isInstrumented(classOf(mirror).newestVersion()); }

// The JDK has no use for a class that it has not configured yet.
Result<Ref<Object>> getAllEventClasses(Thread& thread) {
  HandleList handles;
  std::vector<Handle<Object>> mirrors;
  if (Class* base = known::BaseEvent::klass.ifLoaded()) {
    const port::LockGuard guard(hierarchyLock());
    forClassAndSubclasses(*base, [&](const Class& type) {
      const Field* field = configurationFieldOf(type);
      if (field != nullptr && type.mirror()->loadReference(field->offset))
        mirrors.push_back(handles.hold(type.mirror()));
    });
  }
  const Handle<Array> array = thread.hold(TRY(buildObjectArray(thread, *coreClasses.classClass, mirrors)));
  return known::ArraysAsList::constructor.construct(thread, array);
}

Result<> retransformClasses(Thread& thread, Handle<Array> mirrors) {
  std::vector<Class*> types;
  for (int32_t i = 0; i < mirrors->length; ++i) types.push_back(&classOf(mirrors->load(i)));
  return instrumentLoadedClasses(thread, types);
}

// The fields of a Java event

int64_t getClassId(Handle<Object> mirror) { return keyForEvent(describe(classOf(mirror))); }
int64_t getThreadId(Handle<Object> javaThread) { return keyForEvent(describeThread(javaThread)); }

int64_t getFilteredTraceId(Thread& thread, int32_t skipped, int64_t filter) {
  return keyForEvent(describeOwnStack(thread, skipped, filter));
}
int64_t getTraceId(Thread& thread, int32_t skipped) { return getFilteredTraceId(thread, skipped, kNoFilter); }

int64_t registerStackFilter(Handle<Array> classNames, Handle<Array> methodNames) {
  std::vector<FramePattern> patterns;
  for (int32_t i = 0; i < std::min(classNames->length, methodNames->length); ++i)
    patterns.push_back({textOf(classNames->load(i)), textOf(methodNames->load(i))});
  return addStackFilter(std::move(patterns));
}

// This replaces the JDK's pool of strings, which would not tell the VM of each use, and so of when a string can go. A
// key of 0 makes the JDK write the string into the event.
template <typename... Rest>
int64_t addString(Object* string, Rest... /*pinsVirtualThread*/) {
  return keyForEvent(describeString(Ref<Object>(string)));
}

// The result says that the writer need not call again after the event.
bool flushEarlyWriter(Thread& thread, Handle<Object> writer, int32_t used, int32_t wanted) {
  makeRoom(thread, writer, used, wanted);
  return false;
}

// The process and the log

Result<Ref<Object>> getPid(Thread& thread) { return newString(thread, std::to_string(port::processId())); }
double nanosPerTick() { return 1; }
int64_t hostMemory() { return static_cast<int64_t>(port::machineMemory().totalBytes); }
int64_t hostSwap() { return static_cast<int64_t>(port::machineMemory().swapBytes); }

void log(int32_t tagSet, int32_t level, Handle<Object> message) { logForJdk(tagSet, level, textOf(message)); }
void logEvent(int32_t level, Handle<Array> lines, bool isSystemEvent) {
  logEventForJdk(level, linesOf(lines), isSystemEvent);
}

void registerNatives(Thread& /*thread*/) {
  NativeTable natives(*known::JfrJvm::klass.ifLoaded());
  bindJvmNatives(natives);
}

void bindRecorder(NativeTable& natives) {
  bindEither<create>(natives, "createJFR");
  bindEither<answer<true>>(natives, "destroyJFR");  // endRecording has freed what can be freed
  bindEither<isAvailable>(natives, "isAvailable");
  bindEither<beginRecording>(natives, "beginRecording");
  bindEither<endRecording>(natives, "endRecording");
  bindEither<isRecording>(natives, "isRecording");
  bindEither<setOutputFile>(natives, "setOutput");
  bindEither<markChunkFinal>(natives, "markChunkFinal");
  bindEither<chunkStartNanos>(natives, "getChunkStartNanos");
  bindEither<storeMetadata>(natives, "storeMetadataDescriptor");
  bindEither<shouldRotateDisk>(natives, "shouldRotateDisk");
  bindEither<flush>(natives, "flush");
  bindStatic<countLoss>(natives, "emitDataLoss");
  bindEither<reportFailure>(natives, "abort");
  bindEither<reportUncaught>(natives, "uncaughtException");

  bindEither<setLimit<&Limits::stackDepth, Limits::kStackDepths, int32_t>>(natives, "setStackDepth");
  bindEither<setLimit<&Limits::memoryBytes, Limits::kMemorySizes>>(natives, "setMemorySize");
  bindEither<setLimit<&Limits::threadBufferBytes, Limits::kThreadBufferSizes>>(natives, "setThreadBufferSize");
  bindEither<setLimit<&Limits::chunkBytes, Limits::kChunkSizes>>(natives, "setFileNotification");
  // configuration.cpp turns these two into the size of the memory.
  bindEither<ignore<int64_t>>(natives, "setGlobalBufferCount");
  bindEither<ignore<int64_t>>(natives, "setGlobalBufferSize");
  bindEither<ignore<bool>>(natives, "setSampleThreads", kOnly17);        // the events' own settings decide that
  bindEither<ignore<Handle<Object>>>(natives, "setRepositoryLocation");  // setOutput gives whole paths
  bindEither<setDumpPath>(natives, "setDumpPath", kSince21);
  bindEither<getDumpPath>(natives, "getDumpPath", kSince21);
}

void bindSettings(NativeTable& natives) {
  bindEither<setEnabled>(natives, "setEnabled");
  bindEither<setSamplingPeriod>(natives, "setMethodSamplingPeriod");
  bindEither<setStackTraceEnabled>(natives, "setStackTraceEnabled");
  bindEither<setThreshold>(natives, "setThreshold");
  bindEither<setThrottle>(natives, "setThrottle");
  bindEither<emitEvent>(natives, "emitEvent");
  bindEither<exclude<true>>(natives, "exclude");
  bindEither<exclude<false>>(natives, "include");
  bindEither<isThreadOrClassExcluded>(natives, "isExcluded");
  // The JDK calls this for any recording that enables jdk.OldObjectSample, although the VM does not offer that type.
  bindEither<ignore<int64_t, bool, bool>>(natives, "emitOldObjectSamples");
  bindStatic<refuseMethodFilters>(natives, "setMethodTraceFilters", kSince25);
  bindStatic<noTracedClasses>(natives, "drainStaleMethodTracerIds", kSince25);
}

void bindEventClasses(NativeTable& natives) {
  bindEither<getTypeId>(natives, "getTypeId");
  bindEither<getAllEventClasses>(natives, "getAllEventClasses");
  bindEither<unloadedEventClassCount>(natives, "getUnloadedEventClassCount");
  bindEither<getConfiguration>(natives, "getHandler", kOnly17);
  bindEither<setConfiguration>(natives, "setHandler", kOnly17);
  bindEither<getConfiguration>(natives, "getConfiguration", kSince21);
  bindEither<setConfiguration>(natives, "setConfiguration", kSince21);
  bindEither<isClassInstrumented>(natives, "isInstrumented", kSince21);
  bindEither<retransformClasses>(natives, "retransformClasses");
  bindEither<answer<true>>(natives, "getAllowedToDoEventRetransforms");
  bindEither<setInstrumentsAlways>(natives, "setForceInstrumentation");
}

void bindWriters(NativeTable& natives) {
  natives.bindLeaf<ticksNow>(kJvm, "counterTime");
  natives.bindLeaf<currentWriter>(kJvm, "getEventWriter");
  natives.bindLeaf<commitUpTo>(kJvm, "commit", kSince21);
  bindStatic<newWriter>(natives, "newEventWriter");
  bindStatic<flushEarlyWriter>(natives, "flush", kOnly17);
  bindStatic<makeRoom>(natives, "flush", kSince21);
  bindStatic<getClassId>(natives, "getClassId");
  bindEither<getThreadId>(natives, "getThreadId");
  bindEither<getTraceId>(natives, "getStackTraceId", kUntil21);
  bindStatic<getFilteredTraceId>(natives, "getStackTraceId", kSince25);
  bindStatic<registerStackFilter>(natives, "registerStackFilter", kSince25);
  bindStatic<ignore<int64_t>>(natives, "unregisterStackFilter", kSince25);  // other types may share the filter
}

void bindProcess(NativeTable& natives) {
  bindEither<getPid>(natives, "getPid");
  bindEither<answer<port::kNanosPerSecond>>(natives, "getTicksFrequency");
  bindEither<nanosPerTick>(natives, "getTimeConversionFactor");
  bindStatic<port::wallClockNanos>(natives, "nanosNow", kSince25);
  bindEither<port::isInContainer>(natives, "isContainerized", kSince21);
  bindEither<hostMemory>(natives, "hostTotalMemory", kSince21);
  bindStatic<hostSwap>(natives, "hostTotalSwapMemory", kSince25);
  bindStatic<answer<true>>(natives, "isProduct", kSince25);
  bindStatic<subscribeToLog>(natives, "subscribeLogLevel");
  bindStatic<log>(natives, "log");
  bindStatic<logEvent>(natives, "logEvent");
}

}  // namespace

void bindEntryNatives(NativeTable& natives) {
  natives.bind<registerNatives>(kJvm, "registerNatives");
  natives.bindLeaf<addString<>>(Intrinsic::StringPool_addString);
  natives.bindLeaf<addString<bool>>(Intrinsic::StringPool_addStringOrPin);
}

void bindJvmNatives(NativeTable& natives) {
  bindRecorder(natives);
  bindSettings(natives);
  bindEventClasses(natives);
  bindWriters(natives);
  bindProcess(natives);
}

}  // namespace vm::recorder
