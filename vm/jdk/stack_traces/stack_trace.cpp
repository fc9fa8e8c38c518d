#include "vm/jdk/stack_traces/stack_trace.h"

#include "vm/analysis/null_pointer_message.h"
#include "vm/classes/loading.h"
#include "vm/jdk/stack_traces/natives.h"
#include "vm/known/known.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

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
Ref<Object> fillInStackTrace(Thread& thread, Handle<Object> self, int32_t /*dummy*/) {
  fillInBacktrace(thread, self);
  return self;
}

Result<> initStackTraceElements(Thread& thread, Handle<Array> elements, Handle<Object> throwable) {
  if (!elements || !throwable) return raiseNullPointer(thread);
  if (elements->length != backtraceDepth(throwable)) return raise(thread, errors::kIndexOutOfBounds);
  for (int32_t i = 0; i < elements->length; ++i) {
    HandleScope scope(thread);
    TRY(fillStackTraceElement(thread, scope.hold(elements->load(i)), backtracePosition(throwable, i)));
  }
  return {};
}

Result<Ref<Object>> getExtendedNpeMessage(Thread& thread, Handle<Object> self) {
  if (!theVm.settings.explainNullPointers || backtraceDepth(self) == 0) return nullptr;
  CodePosition origin = backtracePosition(self, 0);
  if (aroseInHiddenFrame(self) || origin.method->access.isNative()) return nullptr;
  std::string message = explainNullPointer(*origin.method, origin.bci);
  return message.empty() ? Result<Ref<Object>>(nullptr) : newString(thread, message);
}

}  // namespace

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
