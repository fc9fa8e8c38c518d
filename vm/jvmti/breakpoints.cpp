// Breakpoints and field watches, with their events. Each belongs to the environment that has set it, and the VM has one
// for as long as any environment does.
//
// The tables change only while the world is stopped, and only Running threads read them, so they need no lock.
#include "vm/debugger/breakpoints.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "hooks/class_events.h"
#include "vm/interpreter/decoder.h"
#include "vm/jni/environment.h"
#include "vm/jvmti/debugging.h"
#include "vm/model/class_versions.h"
#include "vm/redefinition/redefinition.h"
#include "vm/runtime/code_changes.h"

namespace vm::jvmti {
namespace {

template <typename Member, typename Detail>
struct Request {
  Member* member;
  Detail detail;
  const Environment* env;

  auto operator<=>(const Request&) const = default;
};
using Breakpoint = Request<Method, int>;  // the detail is the location
using Watch = Request<Field, bool>;       // the detail is whether writes are watched, and not reads

template <typename T>
std::set<T>& allOf() {
  static auto* requests = new std::set<T>;
  return *requests;
}

void applyToVm(const Breakpoint& breakpoint, bool isSet) {
  setBreakpoint(*breakpoint.member, breakpoint.detail, isSet);
}
void applyToVm(const Watch& watch, bool isSet) {
  if (watch.detail) {
    watch.member->isWriteWatched = isSet;
  } else {
    watch.member->isReadWatched = isSet;
  }
}

bool outdates(const Breakpoint& breakpoint, const Method& body) { return &body == breakpoint.member; }
bool outdates(const Watch& watch, const Method& body) { return mayUseField(body, *watch.member); }

// Returns false if that changes nothing.
template <typename T>
bool addOrRemove(const T& request, bool isSet) {
  std::set<T>& all = allOf<T>();
  if (!(isSet ? all.insert(request).second : all.erase(request) != 0)) return false;
  const auto first = all.lower_bound({request.member, request.detail, nullptr});
  applyToVm(request, first != all.end() && first->member == request.member && first->detail == request.detail);
  return true;
}

template <typename T>
jvmtiError change(Thread& thread, const T& request, bool isSet) {
  bool hasChanged = false;
  changeBodies(
      thread, [&] { hasChanged = addOrRemove(request, isSet); },
      [&](const Method& body) { return hasChanged && outdates(request, body); });
  return hasChanged ? JVMTI_ERROR_NONE : isSet ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NOT_FOUND;
}

template <typename T>
std::vector<T> removeIf(FunctionRef<bool(const T&)> isUnwanted) {
  std::vector<T> removed;
  std::ranges::copy_if(allOf<T>(), std::back_inserter(removed), isUnwanted);
  for (const T& request : removed) addOrRemove(request, false);
  return removed;
}

template <typename T>
void removeAllOf(Environment& env, Thread* thread) {
  if (thread == nullptr || allOf<T>().empty()) return;
  std::vector<T> removed;
  changeBodies(
      *thread, [&] { removed = removeIf<T>([&](const T& request) { return request.env == &env; }); },
      [&](const Method& body) {
        return std::ranges::any_of(removed, [&](const T& each) { return outdates(each, body); });
      });
}

// The specification has a redefinition clear the class's breakpoints.
void listenForChangesToClasses() {
  using hooks::Hooks;
  auto forget = [](const Class& version) {
    removeIf<Breakpoint>([&](const Breakpoint& each) { return &each.member->version() == &version; });
    removeIf<Watch>([&](const Watch& each) { return each.member->holder == &version; });
  };
  Hooks::on<hooks::ClassUnloaded>([=](const auto& event) { forget(*event.type); }).keepForever();
  Hooks::on<VersionUnloaded>([=](const auto& event) { forget(*event.version); }).keepForever();
  Hooks::on<ClassRedefined>([](const auto& event) {
    removeIf<Breakpoint>([&](const Breakpoint& each) { return each.member->holder == event.type; });
  }).keepForever();
}

template <typename T>
jvmtiError changeFor(Call& call, const T& request, bool isSet) {
  [[maybe_unused]] static const bool kIsListening = (listenForChangesToClasses(), true);
  return change(call.thread, request, isSet);
}

template <bool IsSet>
jvmtiError changeBreakpoint(Call& call, Method& body, jlocation location) {
  if (!isInstructionAt(body, location)) return JVMTI_ERROR_INVALID_LOCATION;
  if (prepareToInterpret(call.thread, body).failed()) return JVMTI_ERROR_INVALID_METHODID;
  return changeFor(call, Breakpoint{&body, static_cast<int>(location), &call.env}, IsSet);
}

template <bool IsWrite, bool IsSet>
jvmtiError changeWatch(Call& call, Class& type, Field& field) {
  JVMTI_TRY(checkFieldOf(type, field));
  return changeFor(call, Watch{&field, IsWrite, &call.env}, IsSet);
}

void onBreakpoint(BreakpointReached& event) {
  const auto location = static_cast<int>(locationOf(event));
  post(*event.thread, JVMTI_EVENT_BREAKPOINT, [&](const Delivery& to) {
    if (allOf<Breakpoint>().contains({event.body, location, &to.env}))
      callAt<jvmtiEventBreakpoint>(to, event, locationOf(event));
  });
}

void onFieldUsed(WatchedFieldUsed& event) {
  const Field& field = *event.field;
  const bool isWrite = event.written.type != Type::Void;
  post(*event.thread, isWrite ? JVMTI_EVENT_FIELD_MODIFICATION : JVMTI_EVENT_FIELD_ACCESS, [&](const Delivery& to) {
    if (!allOf<Watch>().contains({const_cast<Field*>(&field), isWrite, &to.env})) return;
    jclass type = to.local(*field.holder);
    jobject holder = to.local(event.holder);
    if (!isWrite) return callAt<jvmtiEventFieldAccess>(to, event, locationOf(event), type, holder, idOf(field));
    callAt<jvmtiEventFieldModification>(to, event, locationOf(event), type, holder, idOf(field),
                                        static_cast<char>(field.type),
                                        jni::valueOf(to.thread, field.type, event.written.slot()));
  });
}

void listenAsWanted(Thread* /*thread*/) {
  listenIf<BreakpointReached, onBreakpoint>(isWanted(JVMTI_EVENT_BREAKPOINT));
  listenIf<WatchedFieldUsed, onFieldUsed>(isWanted(JVMTI_EVENT_FIELD_ACCESS) ||
                                          isWanted(JVMTI_EVENT_FIELD_MODIFICATION));
}

}  // namespace

void addBreakpoints(Registry& registry) {
  using enum Capability;
  for (const Capability capability : {BreakpointEvents, FieldAccessEvents, FieldModificationEvents})
    offerForDebugging(registry, capability);
  JVMTI_ENTRY(registry, SetBreakpoint, changeBreakpoint<true>, kLive, BreakpointEvents);
  JVMTI_ENTRY(registry, ClearBreakpoint, changeBreakpoint<false>, kLive, BreakpointEvents);
  JVMTI_ENTRY(registry, SetFieldAccessWatch, changeWatch<false, true>, kLive, FieldAccessEvents);
  JVMTI_ENTRY(registry, ClearFieldAccessWatch, changeWatch<false, false>, kLive, FieldAccessEvents);
  JVMTI_ENTRY(registry, SetFieldModificationWatch, changeWatch<true, true>, kLive, FieldModificationEvents);
  JVMTI_ENTRY(registry, ClearFieldModificationWatch, changeWatch<true, false>, kLive, FieldModificationEvents);
  registry.onEventsChanged(
      bitOf(JVMTI_EVENT_BREAKPOINT) | bitOf(JVMTI_EVENT_FIELD_ACCESS) | bitOf(JVMTI_EVENT_FIELD_MODIFICATION),
      listenAsWanted);
  registry.onDisposed.push_back(removeAllOf<Breakpoint>);
  registry.onDisposed.push_back(removeAllOf<Watch>);
}

}  // namespace vm::jvmti
