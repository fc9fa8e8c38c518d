// The log lines of classes, threads, exceptions and the compiler.
#include <fmt/core.h>

#include "hooks/class_events.h"
#include "hooks/exception_events.h"
#include "hooks/jit_events.h"
#include "hooks/listen_if.h"
#include "hooks/thread_events.h"
#include "port/thread.h"
#include "vm/logging/sources.h"
#include "vm/model/class.h"
#include "vm/model/members.h"

namespace vm::logging {
namespace {

using namespace hooks;

void onLoaded(const ClassLoaded& event) {
  write("class,load", Level::Info, fmt::format("{} source: {}", event.type->externalName(), event.source));
}

void onUnloaded(const ClassUnloaded& event) {
  write("class,unload", Level::Info, fmt::format("unloading class {}", event.type->externalName()));
}

void onInitialized(const ClassInitialized& event) {
  write("class,init", Level::Info,
        fmt::format("{} '{}'", event.hasFailed ? "Failed to initialize" : "Initialized", event.type->name->text()));
}

void onThreadStarted(const ThreadStarted& event) {
  write("os,thread", Level::Info,
        fmt::format(R"(Thread "{}" started (tid: {}).)", event.name, port::currentThreadId()));
}

void onThreadEnding(const ThreadEnding& /*event*/) {
  write("os,thread", Level::Info, fmt::format("Thread finished (tid: {}).", port::currentThreadId()));
}

void onThrown(const ExceptionThrown& event) {
  write("exceptions", Level::Info, fmt::format("Exception <a '{}'> thrown", event.type->name->text()));
}

void onCaught(const ExceptionCaught& event) {
  write("exceptions", Level::Info,
        fmt::format(R"(Found matching handler for exception of type "{}" in method "{}" at BCI: {})",
                    event.type->externalName(), event.method->qualifiedName(), event.handlerBci));
}

void onCompiled(const CompilationEnded& event) {
  write("jit,compilation", Level::Debug,
        fmt::format("{:4} tier {} {}{} ({} bytes){}{}", event.number, event.tier, event.method->qualifiedName(),
                    event.loopBci < 0 ? "" : fmt::format(" @ {}", event.loopBci), event.bytecodeBytes,
                    *event.failure == '\0' ? "" : " not compiled: ", event.failure));
}

void onDeoptimized(const FrameDeoptimized& event) {
  write("deoptimization", Level::Debug,
        fmt::format("tier {} {} @ {}: {}", event.tier, event.method->qualifiedName(), event.bci, event.reason));
}

constexpr Source kSources[] = {
    {"class,load", Level::Info, "each class that is loaded, and its source",
     [] { return listenIf<ClassLoaded, onLoaded>(true); }},
    {"class,unload", Level::Info, "each class that is unloaded",
     [] { return listenIf<ClassUnloaded, onUnloaded>(true); }},
    {"class,init", Level::Info, "each class that is initialised",
     [] { return listenIf<ClassInitialized, onInitialized>(true); }},
    {"os,thread", Level::Info, "the start and end of each platform thread",
     [] { return listenIf<ThreadStarted, onThreadStarted>(true) && listenIf<ThreadEnding, onThreadEnding>(true); }},
    {"exceptions", Level::Info, "each throw and catch; only if it is on from the start",
     [] { return listenIf<ExceptionThrown, onThrown>(true) && listenIf<ExceptionCaught, onCaught>(true); }},
    {"jit,compilation", Level::Debug, "each compilation", [] { return listenIf<CompilationEnded, onCompiled>(true); }},
    {"deoptimization", Level::Debug, "each frame that leaves compiled code",
     [] { return listenIf<FrameDeoptimized, onDeoptimized>(true); }},
    {"jni,resolve", Level::Debug, "each native method that is bound"},
    {"module,load", Level::Info, "each module that is defined, and its location"},
    {"redefine,class", Level::Info, "why a redefinition is refused"},
    {"jfr,startup", Level::Info, "the start of a recording that an option has asked for"},
};

}  // namespace

std::span<const Source> runtimeSources() { return kSources; }

}  // namespace vm::logging
