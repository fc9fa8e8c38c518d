// The events of classes and of the compiler.
#include "hooks/class_events.h"
#include "hooks/gc_events.h"
#include "hooks/jit_events.h"
#include "hooks/listen_if.h"
#include "vm/classfile/bytecode.h"
#include "vm/code/tier.h"
#include "vm/model/class.h"
#include "vm/recorder/descriptions.h"
#include "vm/recorder/event_types.h"

namespace vm::recorder {
namespace {

using hooks::listenIf;

void listen();

VM_RECORDER_EVENT EventType classLoad{"jdk.ClassLoad", {.listen = listen}};
VM_RECORDER_EVENT EventType classDefine{"jdk.ClassDefine", {.listen = listen}};
VM_RECORDER_EVENT EventType classUnload{"jdk.ClassUnload", {.listen = listen}};
VM_RECORDER_EVENT EventType compilation{"jdk.Compilation", {.listen = listen}};
VM_RECORDER_EVENT EventType compilationFailure{"jdk.CompilationFailure", {.listen = listen}};
VM_RECORDER_EVENT EventType deoptimization{"jdk.Deoptimization", {.listen = listen}};

void onClassLoaded(hooks::ClassLoaded& event) {
  const ConstantRef type = describe(*event.type);
  const ConstantRef loader = describe(*event.type->loader);
  if (classDefine.isOn()) classDefine.write({{"definedClass", type}, {"definingClassLoader", loader}});
  if (classLoad.wants(event.nanos)) {
    classLoad.write({{"loadedClass", type}, {"definingClassLoader", loader}, {"initiatingClassLoader", loader}},
                    event.nanos);
  }
}

// Classes are unloaded in the middle of a collection, when the heap cannot be read. So all that the events may need
// from there is described beforehand. The world is stopped throughout.
ConstantRef& collectingThread() {
  static auto& thread = *new ConstantRef;
  return thread;
}

void prepareForUnloading(hooks::CycleStarted& event) {
  if (event.kind != hooks::CycleKind::Global) return;
  collectingThread() = describeCurrentThread(Thread::current());
  forEachLoader([](const Loader& loader) { describe(loader); });
}

void onClassUnloaded(hooks::ClassUnloaded& event) {
  classUnload.write({{"eventThread", collectingThread()},
                     {"unloadedClass", describe(*event.type)},
                     {"definingClassLoader", describe(*event.type->loader)}});
}

const char* compilerOf(int32_t tier) { return tier == static_cast<int32_t>(Tier::Optimized) ? "optimising" : "quick"; }

void onCompiled(hooks::CompilationEnded& event) {
  const bool hasSucceeded = *event.failure == '\0';
  if (!hasSucceeded && compilationFailure.isOn())
    compilationFailure.write({{"failureMessage", event.failure}, {"compileId", event.number}});
  if (!compilation.wants(event.nanos)) return;
  compilation.write({{"compileId", event.number},
                     {"compiler", compilerOf(event.tier)},
                     {"method", describe(*event.method)},
                     {"compileLevel", event.tier},
                     {"succeded", hasSucceeded},  // so the JDK spells it
                     {"isOsr", event.loopBci >= 0},
                     {"codeSize", event.codeBytes},
                     {"inlinedBytes", event.inlinedBytes}},
                    event.nanos);
}

void onDeoptimized(hooks::FrameDeoptimized& event) {
  // The event names only the method. If that has been redefined, the bci may be of another body.
  const Method& method = *event.method;
  const bool isBodyKnown = method.newestBody == nullptr && event.bci >= 0 && event.bci < method.codeLength;
  const auto instruction =
      isBodyKnown ? NamedValue::Value(infoOf(static_cast<Op>(method.code()[event.bci])).mnemonic) : NamedValue::Value();
  deoptimization.write({{"compiler", compilerOf(event.tier)},
                        {"method", describe(method)},
                        {"lineNumber", isBodyKnown ? method.lineNumber(event.bci) : -1},
                        {"bci", event.bci},
                        {"instruction", instruction},
                        {"reason", event.reason},
                        {"action", "reinterpret"}});
}

void listen() {
  listenIf<hooks::ClassLoaded, onClassLoaded>(classLoad.isOn() || classDefine.isOn());
  listenIf<hooks::CycleStarted, prepareForUnloading>(classUnload.isOn());
  listenIf<hooks::ClassUnloaded, onClassUnloaded>(classUnload.isOn());
  listenIf<hooks::CompilationEnded, onCompiled>(compilation.isOn() || compilationFailure.isOn());
  listenIf<hooks::FrameDeoptimized, onDeoptimized>(deoptimization.isOn());
}

}  // namespace
}  // namespace vm::recorder
