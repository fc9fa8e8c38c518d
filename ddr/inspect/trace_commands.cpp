// The inspector's command for the ring buffers of -Xtrace:ring.
#include <algorithm>
#include <sstream>

#include "ddr/inspect/commands.h"

namespace ddr {
namespace {

// The ring's text, oldest first, without the partly overwritten line at its start or an unfinished line at its end.
std::string wholeLinesOf(const Target& target, const Value& ring) {
  uint64_t capacity = ring["capacity"].number();
  uint64_t written = ring["written"].number();
  std::string text = target.memory().bytesAt(ring["text"].number(), std::min(written, capacity));
  if (written > capacity && capacity != 0) {
    std::rotate(text.begin(), text.begin() + static_cast<ptrdiff_t>(written % capacity), text.end());
    text.erase(0, text.find('\n') + 1);
  }
  return text.substr(0, text.rfind('\n') + 1);
}

}  // namespace

void showTrace(const Invocation& call) {
  std::multimap<double, std::string> recordsByTime;
  for (const Value& ring : linkedList(call.target.global("traceRings", "vm::TraceRing*"), "next", call.report)) {
    call.report.attempt([&] {
      std::istringstream lines(wholeLinesOf(call.target, ring));
      for (std::string line; std::getline(lines, line);) {
        if (call.selects(line)) recordsByTime.emplace(std::strtod(line.c_str(), nullptr), line);
      }
    });
  }
  for (const auto& [seconds, line] : recordsByTime) call.report.add({{"record", line}});
}

}  // namespace ddr
