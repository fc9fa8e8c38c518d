#include "vm/trace/listener_report.h"

#include <fmt/core.h>

#include "hooks/event_types.h"
#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "options/option.h"
#include "port/file.h"

namespace vm::trace {
namespace {

VM_OPTION options::Option<bool> kReportsListeners{"-verbose", "hooks",
                                                  "at exit, print the calls and time of each listener"};

void report(const hooks::VmExiting& /*event*/) {
  constexpr const char* kRow = "{:<22} {:>10} {:>12} {:>12} {:>12}  {}\n";
  std::string text = fmt::format(kRow, "event", "agent", "calls", "total us", "longest us", "listener");
  for (const hooks::EventType& type : hooks::eventTypes()) {
    for (const auto& [registration, calls, nanos, longestNanos] : type.channel->times()) {
      if (calls == 0) continue;
      text += fmt::format(kRow, type.name, registration.agent, calls, nanos / 1000, longestNanos / 1000,
                          fmt::format("{}:{}", registration.site.file, registration.site.line));
    }
  }
  port::writeError(text);
}

}  // namespace

void startListenerReport(const options::Values& values) {
  if (values[kReportsListeners]) hooks::Hooks::on<hooks::VmExiting>(report, hooks::kLastAgent).keepForever();
}

}  // namespace vm::trace
