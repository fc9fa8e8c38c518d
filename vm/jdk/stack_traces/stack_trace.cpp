#include "vm/jdk/stack_traces/stack_trace.h"

#include "vm/analysis/null_pointer_message.h"
#include "vm/classes/loading.h"
#include "vm/flags/flags.h"
#include "vm/jdk/stack_traces/natives.h"
#include "vm/known/known.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

VM_OPTION options::Option<bool> kExplainsNullPointers{"-XX",
                                                      "-ShowCodeDetailsInExceptionMessages",
                                                      true,
                                                      "do not say what was null in a NullPointerException",
                                                      {.isManageable = true}};

constexpr const char* kElement = "java/lang/StackTraceElement";

// Saves only a compact backtrace. The JDK asks for the StackTraceElements later, if the program wants them.
Ref<Object> fillInStackTrace(Thread& thread, Handle<Object> self, int32_t /*dummy*/) {
  fillInBacktrace(thread, self);
  return self;
}

Result<> initElementsFromBacktrace(Thread& thread, Handle<Array> elements, Handle<Array> backtrace, int32_t depth) {
  if (!elements || (!backtrace && depth > 0)) return raiseNullPointer(thread);
  if (elements->length != depth) return raise(thread, errors::kIndexOutOfBounds);
  for (int32_t i = 0; i < depth; ++i) {
    HandleScope scope(thread);
    TRY(fillStackTraceElement(thread, scope.hold(elements->load(i)), backtracePosition(backtrace, i)));
  }
  return {};
}

Result<> initElementsFromThrowable(Thread& thread, Handle<Array> elements, Handle<Object> throwable) {
  if (!throwable) return raiseNullPointer(thread);
  return initElementsFromBacktrace(thread, elements, thread.hold(known::Throwable::backtrace.get(throwable)),
                                   backtraceDepth(throwable));
}

// Builds the message that says what was null (JEP 358), from the bytecode at which the exception was thrown.
Result<Ref<Object>> getExtendedNpeMessage(Thread& thread, Handle<Object> self) {
  if (!flags::current(kExplainsNullPointers) || backtraceDepth(self) == 0) return nullptr;
  CodePosition origin = backtracePosition(known::Throwable::backtrace.get(self), 0);
  if (aroseInHiddenFrame(self) || origin.method->access.isNative()) return nullptr;
  std::string message = explainNullPointer(*origin.method, origin.bci);
  return message.empty() ? Result<Ref<Object>>(nullptr) : newString(thread, message);
}

}  // namespace

Result<> fillStackTraceElement(Thread& thread, Handle<Object> element, CodePosition position) {
  auto setText = [&](KnownField<> field, std::string_view text) -> Result<> {
    Ref<Object> string = TRY(internString(thread, text));
    field.set(element, string);
    return {};
  };
  Class& holder = *position.method->holder;
  known::StackTraceElement::declaringClassObject.set(element, holder.mirror());
  known::StackTraceElement::lineNumber.set(element, position.method->lineNumber(position.bci));
  if (Ref<Object> loader = holder.loader->object())
    known::StackTraceElement::classLoaderName.set(element, known::ClassLoader::name.get(loader));
  TRY(setText(known::StackTraceElement::declaringClass, holder.externalName()));
  TRY(setText(known::StackTraceElement::methodName, position.method->name->text()));
  if (const SymbolRef& file = position.method->declaration().version().sourceFile(); file != nullptr)
    TRY(setText(known::StackTraceElement::fileName, std::string(file->text())));
  const Module* module = holder.package->module;
  if (module != nullptr) TRY(setText(known::StackTraceElement::moduleName, module->name->text()));
  if (module != nullptr && module->version != nullptr)
    TRY(setText(known::StackTraceElement::moduleVersion, module->version->text()));
  return {};
}

Result<Ref<Array>> newStackTrace(Thread& thread, std::span<const CodePosition> positions) {
  HandleScope scope(thread);
  Handle<Array> trace = scope.hold(TRY(newObjectArray(thread, *TRY(known::StackTraceElement::klass.initialize(thread)),
                                                      static_cast<int32_t>(positions.size()))));
  for (size_t i = 0; i < positions.size(); ++i) {
    HandleScope inner(thread);
    Handle<Object> element = inner.hold(TRY(known::StackTraceElement::klass.allocate(thread)));
    TRY(fillStackTraceElement(thread, element, positions[i]));
    trace->store(i, element);
  }
  return trace.get();
}

void bindBacktraceNatives(NativeTable& natives) {
  natives.bind<fillInStackTrace>("java/lang/Throwable", "fillInStackTrace");
  natives.bind<initElementsFromThrowable>(kElement, "initStackTraceElements", kOnly17);
  natives.bind<initElementsFromBacktrace>(kElement, "initStackTraceElements", kSince21);
  natives.bind<getExtendedNpeMessage>("java/lang/NullPointerException", "getExtendedNPEMessage");
}

}  // namespace vm
