#include "port/faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <charconv>

#include "port/file.h"

namespace port {
namespace {

struct FaultKind {
  std::string_view name;
  int error;
};

// In the order of Operation.
constexpr FaultKind kKinds[] = {
    {"allocation", ENOMEM}, {"new", ENOMEM}, {"mapping", ENOMEM}, {"thread", EAGAIN}, {"write", ENOSPC}};

struct FaultCounter {
  std::atomic<uint64_t> seen;
  std::atomic<uint64_t> first;
  std::atomic<uint64_t> last;
};

constinit FaultCounter faultCounters[std::size(kKinds)];

}  // namespace

OrProblem<FaultPlan> parseFaultPlan(std::string_view text) {
  const std::string_view name = text.substr(0, text.find('='));
  const auto* kind = std::find_if(kKinds, std::end(kKinds), [&](const FaultKind& each) { return each.name == name; });
  if (kind == std::end(kKinds))
    return Problem("it takes allocation, new, mapping, thread or write, and then =N or =N+");
  FaultPlan plan{static_cast<Operation>(kind - kKinds)};
  text.remove_prefix(std::min(name.size() + 1, text.size()));
  const bool goesOn = text.ends_with('+');
  text.remove_suffix(goesOn ? 1 : 0);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), plan.first);
  if (error != std::errc() || end != text.end() || plan.first == 0)
    return Problem("it needs a positive number after the =");
  plan.last = goesOn ? UINT64_MAX : plan.first;
  return plan;
}

void injectFaults(const FaultPlan& plan) {
  FaultCounter& counter = faultCounters[static_cast<size_t>(plan.operation)];
  counter.seen = 0;
  counter.first = plan.first;
  counter.last = plan.last;
  isInjectingFaults = true;
}

void stopInjectingFaults() {
  isInjectingFaults = false;
  for (FaultCounter& counter : faultCounters) counter.last = 0;
}

bool countTowardsFault(Operation operation) {
  FaultCounter& counter = faultCounters[static_cast<size_t>(operation)];
  const FaultKind& kind = kKinds[static_cast<size_t>(operation)];
  const uint64_t number = ++counter.seen;
  if (number < counter.first || number > counter.last) return false;
  if (number == counter.first) {
    char line[80];  // not a string, which would allocate
    writeError({line, fmt::format_to_n(line, sizeof line, "note: {} {} is made to fail\n", kind.name, number).out});
  }
  errno = kind.error;
  return true;
}

}  // namespace port
