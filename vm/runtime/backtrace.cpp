// Throwable.backtrace holds an Object[]: a long[] of CodePositions, then the mirrors of any classes in them that
// could otherwise be unloaded.
#include "vm/runtime/backtrace.h"

#include <algorithm>
#include <vector>

#include "vm/analysis/null_pointer_message.h"
#include "vm/classes/loading.h"
#include "vm/jdk/boot/natives.h"
#include "vm/model/vm.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"
#include "vm/stack/stack_walker.h"

namespace vm {
namespace {

constexpr int kReservedDepth = 32;
// Set in the first position's bci when the exception arose in a hidden frame above it.
constexpr int32_t kBelowHiddenFrame = 1 << 30;

constexpr const char* kElement = "java/lang/StackTraceElement";
constinit KnownClass elementClass{kElement};
constinit KnownField<> elementClassObject{kElement, "declaringClassObject"};
constinit KnownField<> elementLoaderName{kElement, "classLoaderName"};
constinit KnownField<> elementModuleName{kElement, "moduleName"};
constinit KnownField<> elementModuleVersion{kElement, "moduleVersion"};
constinit KnownField<> elementClassName{kElement, "declaringClass"};
constinit KnownField<> elementMethodName{kElement, "methodName"};
constinit KnownField<> elementFileName{kElement, "fileName"};
constinit KnownField<int32_t> elementLine{kElement, "lineNumber"};
constinit KnownField<> loaderName{"java/lang/ClassLoader", "name"};
constinit KnownField<Ref<Array>> backtraceField{"java/lang/Throwable", "backtrace"};
constinit KnownField<int32_t> depthField{"java/lang/Throwable", "depth"};

std::vector<CodePosition> capture(Thread& thread, const Class& throwable, size_t limit) {
  static const PermanentSymbol fillIn = intern("fillInStackTrace");
  std::vector<CodePosition> positions;
  positions.reserve(kReservedDepth);
  enum class Skipping : uint8_t { FillIn, Constructors, Nothing } skipping = Skipping::FillIn;
  int32_t hiddenMark = 0;
  walkStack(thread, [&](const Activation& frame) {
    Method& method = *frame.method;
    if (skipping != Skipping::Nothing) {
      bool isOwn = throwable.isSubtypeOf(*method.holder);
      if (isOwn && skipping == Skipping::FillIn && method.name == fillIn) return Walk::Continue;
      skipping = isOwn && method.isConstructor() ? Skipping::Constructors : Skipping::Nothing;
      if (skipping == Skipping::Constructors) return Walk::Continue;
    }
    if (method.isHidden)
      hiddenMark = kBelowHiddenFrame;
    else
      positions.push_back({&method, positions.empty() ? frame.bci | hiddenMark : frame.bci});
    return positions.size() < limit ? Walk::Continue : Walk::Stop;
  });
  return positions;
}

bool canBeUnloaded(CodePosition position) { return !position.method->holder->loader->isPermanent; }

Result<> attachBacktrace(Thread& thread, Handle<Object> throwable, size_t depth, size_t mirrors) {
  HandleScope scope(thread);
  Handle<Array> positions = scope.hold(TRY(newPrimitiveArray(thread, Type::Long, static_cast<int32_t>(depth))));
  Ref<Array> backtrace = TRY(newArray(thread, *coreClasses.objectArray, static_cast<int32_t>(1 + mirrors)));
  backtrace->store(0, positions);
  backtraceField.set(throwable, backtrace);
  return {};
}

std::span<CodePosition> positionsOf(Ref<Object> throwable) {
  return backtraceField.get(throwable)->load(0).as<Array>()->elements<CodePosition>();
}

void record(Ref<Object> throwable, const std::vector<CodePosition>& positions) {
  std::copy(positions.begin(), positions.end(), positionsOf(throwable).begin());
  size_t next = 1;
  for (CodePosition position : positions) {
    if (canBeUnloaded(position)) backtraceField.get(throwable)->store(next++, position.method->holder->mirror());
  }
  depthField.set(throwable, static_cast<int32_t>(positions.size()));
}

void store(Thread& thread, Handle<Object> throwable, const std::vector<CodePosition>& positions) {
  depthField.set(throwable, 0);
  size_t mirrors = std::count_if(positions.begin(), positions.end(), canBeUnloaded);
  if (attachBacktrace(thread, throwable, positions.size(), mirrors).failed())
    thread.takeException();
  else
    record(throwable, positions);
}

Ref<Object> fillInStackTrace(Thread& thread, Handle<Object> self, int32_t /*dummy*/) {
  fillInBacktrace(thread, self);
  return self;
}

Result<> initStackTraceElements(Thread& thread, Handle<Array> elements, Handle<Object> throwable) {
  if (!elements || !throwable) return raiseNullPointer(thread);
  if (elements->length != depthField.get(throwable)) return raise(thread, errors::kIndexOutOfBounds);
  for (int32_t i = 0; i < elements->length; ++i) {
    HandleScope scope(thread);
    CodePosition position = positionsOf(throwable)[i];
    TRY(fillStackTraceElement(thread, scope.hold(elements->load(i)),
                              {position.method, position.bci & ~kBelowHiddenFrame}));
  }
  return {};
}

Result<Ref<Object>> getExtendedNpeMessage(Thread& thread, Handle<Object> self) {
  if (!theVm.settings.explainNullPointers || depthField.get(self) == 0) return nullptr;
  CodePosition origin = positionsOf(self)[0];
  if ((origin.bci & kBelowHiddenFrame) != 0 || origin.method->access.isNative()) return nullptr;
  std::string message = explainNullPointer(*origin.method, origin.bci);
  return message.empty() ? Result<Ref<Object>>(nullptr) : newString(thread, message);
}

}  // namespace

void fillInBacktrace(Thread& thread, Handle<Object> throwable) {
  store(thread, throwable, capture(thread, throwable->type(), theVm.settings.maxTraceFrames()));
}

void refillBacktraceIn(Thread& thread, Handle<Object> throwable, Method& native) {
  std::vector<CodePosition> positions = capture(thread, throwable->type(), theVm.settings.maxTraceFrames());
  if (!positions.empty()) positions[0].bci &= ~kBelowHiddenFrame;
  positions.insert(positions.begin(), {&native, 0});
  positions.resize(std::min(positions.size(), theVm.settings.maxTraceFrames()));
  store(thread, throwable, positions);
}

Result<> reserveBacktrace(Thread& thread, Handle<Object> throwable) {
  return attachBacktrace(thread, throwable, kReservedDepth, kReservedDepth);
}

void fillInReservedBacktrace(Thread& thread, Ref<Object> throwable) {
  record(throwable, capture(thread, throwable->type(), kReservedDepth));
}

Result<> fillStackTraceElement(Thread& thread, Handle<Object> element, CodePosition position) {
  auto setText = [&](KnownField<>& field, std::string_view text) -> Result<> {
    Ref<Object> string = TRY(internString(thread, text));
    field.set(element, string);
    return {};
  };
  Class& holder = *position.method->holder;
  elementClassObject.set(element, holder.mirror());
  elementLine.set(element, position.method->lineNumber(position.bci));
  if (Ref<Object> loader = holder.loader->object()) elementLoaderName.set(element, loaderName.get(loader));
  TRY(setText(elementClassName, holder.externalName()));
  TRY(setText(elementMethodName, position.method->name->text()));
  if (const SymbolRef& file = holder.sourceFile(); file != nullptr) TRY(setText(elementFileName, file->text()));
  const Module* module = holder.package->module;
  if (module != nullptr) TRY(setText(elementModuleName, module->name->text()));
  if (module != nullptr && module->version != nullptr) TRY(setText(elementModuleVersion, module->version->text()));
  return {};
}

Result<Ref<Array>> newStackTrace(Thread& thread, std::span<const CodePosition> positions) {
  HandleScope scope(thread);
  Handle<Array> trace = scope.hold(
      TRY(newObjectArray(thread, *TRY(elementClass.initialize(thread)), static_cast<int32_t>(positions.size()))));
  for (size_t i = 0; i < positions.size(); ++i) {
    HandleScope inner(thread);
    Handle<Object> element = inner.hold(TRY(elementClass.allocate(thread)));
    TRY(fillStackTraceElement(thread, element, positions[i]));
    trace->store(i, element);
  }
  return trace.get();
}

void bindBacktraceNatives(NativeTable& natives) {
  natives.bind<fillInStackTrace>("java/lang/Throwable", "fillInStackTrace");
  natives.bind<initStackTraceElements>(kElement, "initStackTraceElements");
  natives.bind<getExtendedNpeMessage>("java/lang/NullPointerException", "getExtendedNPEMessage");
}

}  // namespace vm
