// The sub-options of -Xjit that set the fields of Options. One that only a single pass reads is in that pass's file.
#include "jit/options.h"

#include <algorithm>

#include "options/option.h"
#include "port/system.h"
#include "vm/support/text.h"

namespace jit {
namespace {

using options::field;

constexpr size_t kLeastCodeCacheKilobytes = 16;

Problem setCodeCacheBytes(const options::Declaration& /*option*/, options::Values& values, std::string_view text) {
  const OrProblem<size_t> bytes = options::parseSize(text);
  if (bytes.failed()) return bytes.problem();
  values.edit<Options>().codeCacheKilobytes = static_cast<int32_t>(
      std::clamp<size_t>(*bytes >> 10, kLeastCodeCacheKilobytes, Options::kMostCodeCacheKilobytes));
  return {};
}

std::string showCodeCacheBytes(const options::Declaration& /*option*/, const options::Values& values) {
  return options::sizeText(size_t{1024} * values.get<Options>().codeCacheKilobytes);
}

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {"-Xjit", "count=<N>", field<&Options::count>, "the calls before quick compilation",
     {.most = 1'000'000, .notes = "The other thresholds scale with it"}},
    {"-Xjit", "hot=<N>", field<&Options::hotWork>,
     "the work, in thousands of operations, after which optimised code is probed and compiled again",
     {.most = 2'000'000, .notes = "With 0 it never is"}},
    {"-Xjit", "sync", field<&Options::sync>, "compile on the thread that asks", {.hotspotName = "-BackgroundCompilation"}},
    {"-Xjit", "threads=<N>", field<&Options::threads>, "the most threads that compile; more start only while tasks queue up",
     {.most = 256, .hotspotName = "CICompilerCount", .defaultText = "half the processors, and at most 8"}},
    {"-Xjit", "tier=<N>", field<&Options::tier>, "the highest tier; 1 is quick code only, without counters",
     {.least = 1, .most = 2}},
    {"-Xjit", "exclude=<PATTERN>", field<&Options::exclude>, "neither compile nor inline these methods"},
    {"-Xjit", "limit=<N>", field<&Options::limit>, "stop after N compilations", {.defaultText = "no limit"}},
    {"-Xjit", "code-cache=<KB>", field<&Options::codeCacheKilobytes>, "the size of the code cache",
     {.least = kLeastCodeCacheKilobytes, .most = Options::kMostCodeCacheKilobytes}},
    {"-XX", "ReservedCodeCacheSize=<SIZE>", {options::Type::Size, setCodeCacheBytes, showCodeCacheBytes},
     "as -Xjit:code-cache, and cut to its range"},
    {"-Xjit", "stats", field<&Options::statistics>,
     "at exit, print counts, the time for each step, and the size and sharing of debug info", {.hotspotName = "+CITime"}},
    {"-Xjit", "trace-osr", field<&Options::traceOsr>,
     "print each deoptimised frame, slot by slot, with where its value was"},
    {"-Xjit", "dump=<PATTERN>", field<&Options::dump>,
     "print the IR after each pass, and then the disassembly with its scopes"},
    {"-Xjit", "graphviz", field<&Options::graphviz>, "make dump print only the IR, as Graphviz"},
    {"-Xjit", "verify", field<&Options::verify>,
     "check the IR and its proofs after each pass, and the register allocation and reference maps symbolically"},
    {"-Xjit", "stress-deopt", field<&Options::stressDeopt>, "fail guards at random"},
    {"-Xjit", "seed=<N>", field<&Options::stressSeed>, "choose the random sequence of stress-deopt"},
    {"-Xjit", "positions", field<&Options::positions>, "also record the bytecode of every instruction, as -Xprof does"},
};
// clang-format on

// vm::matchesPattern will not do here, because it gives a meaning to the `[` that descriptors contain.
bool matches(std::string_view pattern, std::string_view name) {
  while (!pattern.empty()) {
    const std::string_view part = vm::takeUntil(pattern, '*');
    const size_t found = name.find(part);
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + part.size());
  }
  return true;
}

}  // namespace

Options optionsFrom(const options::Values& values) {
  Options chosen = values.get<Options>();
  chosen.commands = values.get<Commands>();
  chosen.values = &values;
  constexpr unsigned kMostUsualThreads = 8;
  if (chosen.threads == 0)
    chosen.threads = static_cast<int32_t>(std::clamp(port::processorCount() / 2, 1U, kMostUsualThreads));
  // The statistics have no lock.
  if (chosen.statistics) chosen.threads = 1;
  return chosen;
}

bool matchesAny(const std::vector<std::string>& patterns, std::string_view name) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [=](const std::string& pattern) { return matches(pattern, name); });
}

}  // namespace jit
