#include "vm/recorder/event_classes.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "hooks/class_events.h"
#include "hooks/listen_if.h"
#include "port/sync.h"
#include "vm/classfile/annotations.h"
#include "vm/known/known.h"
#include "vm/known/special_members.h"
#include "vm/model/loader.h"
#include "vm/recorder/class_extension.h"
#include "vm/recorder/log.h"
#include "vm/recorder/recording.h"
#include "vm/redefinition/redefinition.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"

namespace vm::recorder {
namespace {

using ClassFile = std::vector<uint8_t>;

// The JDK takes every type below 500 for one of the VM's.
constinit std::atomic<int64_t> nextTypeId = 1000;
constinit std::atomic<int64_t> unloadedEventClasses = 0;
constinit std::atomic<bool> instrumentsAlways = false;
constinit std::atomic<bool> hasInstrumentedJdk = false;

constinit port::Mutex typeIdsLock{port::LockRank::RecorderData};
std::unordered_map<const Class*, int64_t>& typeIds() VM_REQUIRES(typeIdsLock) {
  static auto& ids = *new std::unordered_map<const Class*, int64_t>;
  return ids;
}

void onClassUnloaded(hooks::ClassUnloaded& event) {
  const port::LockGuard guard(typeIdsLock);
  if (typeIds().erase(event.type) != 0 && isEventClass(*event.type)) ++unloadedEventClasses;
}

// With a `chosen` of 0, a class that has no id yet gets the next one.
int64_t assignTypeId(const Class& type, int64_t chosen) {
  [[maybe_unused]] static const bool kIsListening =
      (hooks::listenIf<hooks::ClassUnloaded, onClassUnloaded>(true), true);
  const port::LockGuard guard(typeIdsLock);
  int64_t& id = typeIds()[&type];
  if (id == 0) id = chosen != 0 ? chosen : nextTypeId++;
  return id;
}

// The JDK's two functions for instrumenting have the same parameters, and return the same bytes if they change nothing.
Result<ClassFile> callJdk(Thread& thread, KnownMethod early, KnownMethod later, int64_t typeId, bool isForced,
                          const Loader& loader, const Class& argument, Bytes classFile) {
  HandleScope scope(thread);
  const Handle<Array> bytes = scope.hold(TRY(newByteArray(thread, classFile)));
  const Handle<Object> mirror = scope.hold(argument.mirror());
  const Ref<Array> result =
      TRY(early.exists() ? early.call<Ref<Array>>(thread, typeId, isForced, mirror, bytes)
                         : later.call<Ref<Array>>(thread, typeId, isForced, loader.isBoot(), mirror, bytes));
  return ClassFile(result->elements<uint8_t>().begin(), result->elements<uint8_t>().end());
}

Result<ClassFile> instrumentAgain(Thread& thread, const Class& type, Bytes classFile) {
  return callJdk(thread, known::JfrUpcalls::earlyOnRetransform, known::JfrUpcalls::onRetransform, typeIdOf(type), false,
                 *type.loader, type, classFile);
}

// Tells whether a class of the JDK, such as Throwable, already calls the recorder.
bool mentionsRecorder(const Class& version) {
  auto mentions = [&](std::string_view package) { return !std::ranges::search(version.classFile(), package).empty(); };
  return mentions("jdk/jfr/events/") || mentions("jdk/jfr/internal/");
}

bool hasInstrumentation(const Class& type, const Class& version) {
  if (isEventClass(type)) return isInstrumented(version);
  return hasInstrumentedJdk && type.loader->isBoot() && mentionsRecorder(version);
}

// The value of the annotation Registered, which subclasses inherit. The events of java.base have none.
bool registersItself(const Class& type) {
  std::optional<bool> answer;
  for (const Class* holder = &type; holder != nullptr && !answer; holder = holder->superclass) {
    const Bytes annotations = holder->attribute("RuntimeVisibleAnnotations").value_or(Bytes());
    forEachAnnotation(holder->pool, annotations, [&](std::string_view name, ByteReader elements) {
      if (!rowOf(ClassId::Registered).hasDescriptor(name)) return;
      const bool hasValue = elements.u2() > 0;
      elements.skip(sizeof(uint16_t) + 1);  // the element's name and tag
      const uint16_t index = elements.u2();
      answer = !hasValue || holder->pool.tag(index) != Tag::Integer || holder->pool.bits32(index) != 0;
    });
  }
  return answer.value_or(false);
}

class Services final : public EventClassServices {
 public:
  std::optional<Extension> extend(Thread& thread, const ParsedClass& parsed) override {
    const Class& type = parsed.type;
    if (known::JfrEvent::klass.is(type)) return Extension{withoutFinalMethods(type)};
    if (type.access.isAbstract() || configurationFieldOf(type) != nullptr) return std::nullopt;
    const OrProblem<ClassFile> extended = withEventMembers(parsed);
    if (extended.failed()) {
      logWarning(fmt::format("{} cannot be recorded, because {}", type.externalName(), extended.problem().text()));
      return std::nullopt;
    }
    // A hidden class cannot be retransformed later. The JDK's own classes of events are loaded before any recording.
    const bool isForced = instrumentsAlways || type.isHidden;
    if (!isForced && (!isRecording() || type.loader->isBoot())) return Extension{*extended};
    const int64_t id = nextTypeId++;
    Result<ClassFile> instrumented = callJdk(thread, known::JfrUpcalls::earlyOnLoad, known::JfrUpcalls::onLoad, id,
                                             isForced, *type.loader, *type.superclass, *extended);
    // The class can still be instrumented later, so a lack of stack or heap need not fail its loading.
    if (!instrumented.failed()) return Extension{instrumented.value(), id};
    thread.takeException();
    return Extension{*extended};
  }

  void setTypeId(const Class& type, int64_t id) override { assignTypeId(type, id); }

  Result<> registerClass(Thread& thread, const Class& type) override {
    if (configurationFieldOf(type) == nullptr || !registersItself(type)) return {};
    return known::FlightRecorder::registerClass.call(thread, thread.hold(type.mirror()));
  }

  std::optional<ClassFile> adaptVersion(Thread& thread, const Class& type, const ParsedClass& version) override {
    if (known::JfrEvent::klass.is(type)) return withoutFinalMethods(version.type);
    std::optional<ClassFile> adapted;
    if (isEventClass(type) && configurationFieldOf(type) != nullptr && configurationFieldOf(version.type) == nullptr) {
      const OrProblem<ClassFile> extended = withEventMembers(version);
      if (extended.failed()) return std::nullopt;  // and the redefinition is refused for lack of the fields
      adapted = *extended;
    }
    if (!hasInstrumentation(type, type.newestVersion()) || hasInstrumentation(type, version.type)) return adapted;
    Result<ClassFile> instrumented = instrumentAgain(thread, type, adapted ? *adapted : version.type.classFile());
    if (!instrumented.failed()) return instrumented.value();
    thread.takeException();
    return adapted;
  }
};

}  // namespace

EventClassServices& eventClassServices() {
  static constinit Services services;
  return services;
}

int64_t typeIdOf(const Class& type) { return assignTypeId(type, 0); }
int64_t unloadedEventClassCount() { return unloadedEventClasses; }

bool isUnusableEventClass(const Class& type) {
  return isEventClass(type) && !type.access.isAbstract() && configurationFieldOf(type) == nullptr;
}

void setInstrumentsAlways(bool isAlways) { instrumentsAlways = isAlways; }

// This starts from each class's newest file, so it keeps what agents have done to the class.
Result<> instrumentLoadedClasses(Thread& thread, std::span<Class* const> types) {
  std::vector<Redefinition> requests;
  for (Class* type : types) {
    if (isModifiable(*type)) requests.push_back({.type = type, .isTrusted = type->loader->isBoot()});
    if (!isEventClass(*type)) hasInstrumentedJdk = true;
  }
  const RedefinitionTurn turn(thread, requests);
  std::erase_if(requests,
                [](const Redefinition& each) { return hasInstrumentation(*each.type, each.type->newestVersion()); });
  std::vector<ClassFile> files;
  for (Redefinition& request : requests) {
    const Bytes newest = request.type->newestVersion().classFile();
    request.classFile = files.emplace_back(TRY(instrumentAgain(thread, *request.type, newest)));
  }
  const MaybeRefusal refusal = requests.empty() ? std::nullopt : redefineClasses(thread, requests);
  return refusal ? raiseMessage(thread, errors::kIllegalState, refusal->cause) : Result<>();
}

}  // namespace vm::recorder
