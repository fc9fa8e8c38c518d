#include "jit/runtime/logs.h"

#include <fmt/core.h>

#include "hooks/hooks.h"
#include "hooks/jit_events.h"
#include "options/option.h"
#include "port/file.h"
#include "port/output_file.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/model/members.h"

namespace jit {
namespace {

VM_OPTION options::Option<bool> kVerbose{
    "-Xjit", "verbose", "print a line for each compilation and deoptimisation", {.hotspotName = "+PrintCompilation"}};
VM_OPTION options::Option<bool> kPerfMap{"-Xjit",
                                         "perf-map",
                                         "write /tmp/perf-PID.map, so that perf report names compiled methods",
                                         {.hotspotName = "+DumpPerfMapAtExit"}};

template <typename Event, typename Function>
void listen(Function function, hooks::CallSite site = hooks::CallSite::here()) {
  hooks::Hooks::on<Event>(std::move(function), hooks::kDefaultAgent, site).keepForever();
}

const char* tierName(int tier) { return tier == 1 ? "quick" : "optimised"; }

}  // namespace

void startLogs(const Options& options) {
  auto millis = [start = port::monotonicNanos()] { return (port::monotonicNanos() - start) / port::kNanosPerMilli; };
  const bool isVerbose = (*options.values)[kVerbose];
  if (isVerbose) {
    listen<hooks::CompilationEnded>([=](const hooks::CompilationEnded& event) {
      const std::string entry = event.loopBci >= 0 ? fmt::format(" OSR at bci {}", event.loopBci) : "";
      const std::string outcome = *event.failure == '\0'
                                      ? fmt::format("{}+{} bytecodes, {} bytes, {} us", event.bytecodeBytes,
                                                    event.inlinedBytes, event.codeBytes, event.processorNanos / 1000)
                                      : fmt::format("not compiled: {}", event.failure);
      port::writeError(fmt::format("[jit] {:6} ms #{} {} {}{} ({})\n", millis(), event.number, tierName(event.tier),
                                   event.method->qualifiedName(), entry, outcome));
    });
  }
  if (isVerbose || options.traceOsr) {
    listen<hooks::FrameDeoptimized>([=](const hooks::FrameDeoptimized& event) {
      port::writeError(fmt::format("[jit] {:6} ms left {} code in {} at bci {}: {}\n{}", millis(), tierName(event.tier),
                                   event.method->qualifiedName(), event.bci, event.reason, event.slots));
    });
  }
  if (!(*options.values)[kPerfMap]) return;
  // Linux perf looks for this name.
  const std::string path = fmt::format("/tmp/perf-{}.map", port::processId());
  std::optional<port::OutputFile> file = port::OutputFile::create(path, port::FileUse::Scratch);
  if (!file) {
    port::warn(fmt::format("cannot write {}: {}", path, port::lastErrorText()));
    return;
  }
  listen<hooks::CompilationEnded>([file = std::move(*file), path](const hooks::CompilationEnded& event) {
    if (*event.failure != '\0') return;
    static constinit std::atomic<bool> hasWarned = false;
    const std::string line = fmt::format("{:x} {:x} {} {}\n", event.codeStart, event.codeBytes, tierName(event.tier),
                                         event.method->qualifiedName());
    if (!file.write(line) && !hasWarned.exchange(true))
      port::warn(fmt::format("cannot write {}: {}", path, port::lastErrorText()));
  });
}

}  // namespace jit
