// The options that set the fields of Settings. An option that only one policy or phase reads is in that file instead.
#include "gc/settings.h"

#include "options/parsing.h"

namespace gc {
namespace {

using options::constant;
using options::field;
using options::handler;
using options::Topic;

// OpenJ9 writes these lists with colons too.
constexpr std::string_view kSeparators = ",:";

Problem setNursery(options::Values& values, std::string_view size) {
  if (Problem problem = options::findOption("-Xmns").option->set(values, size)) return problem;
  return options::findOption("-Xmnx").option->set(values, size);
}

Problem chooseNoCollector(Settings& settings, std::string_view sign) {
  if (sign == "+") settings.policy = "nogc";
  if (sign == "-" && settings.policy == "nogc") settings.policy = Settings().policy;
  return {};
}

Problem tuneCollector(options::Values& values, std::string_view list) {
  return options::applySubOptions(values, "-Xgc", list, kSeparators);
}

Problem checkHeap(options::Values& values, std::string_view list) {
  values.edit<Settings>().verify = true;
  return options::applySubOptions(values, "-Xcheck:gc", list, kSeparators);
}

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {Topic::Memory, "-Xms<SIZE>", field<&Settings::initialBytes>, "the initial size of the heap",
     {.hotspotName = "InitialHeapSize", .aliases = "-ms", .defaultText = "18m",
      .notes = "Tenure does not shrink below it. Pages are still taken only when used"}},
    {Topic::Memory, "-Xmx<SIZE>", field<&Settings::maxBytes>, "the largest size of the heap, at least 1m",
     {.hotspotName = "MaxHeapSize", .aliases = "-mx", .defaultText = "a quarter of memory; see -XX:MaxRAMPercentage"}},
    {Topic::Memory, "-Xmn<SIZE>", handler<setNursery>, "both the initial and the largest size of the nursery"},
    {Topic::Memory, "-Xmns<SIZE>", field<&Settings::initialNurseryBytes>, "the initial size of the nursery",
     {.hotspotName = "NewSize", .defaultText = "6m"}},
    {Topic::Memory, "-Xmnx<SIZE>", field<&Settings::maxNurseryBytes>, "the largest size of the nursery",
     {.hotspotName = "MaxNewSize", .defaultText = "a third of -Xmx, up to 192m",
      .notes = "It is cut down to seven eighths of `-Xmx`"}},
    {"-XX", "ObjectAlignmentInBytes=<BYTES>", field<&Settings::objectAlignment>,
     "align objects to 8, 16 or 32 bytes; a higher power of two counts as 32",
     {.least = 8, .most = 256, .defaultText = "the least that reaches -Xmx",
      .notes = "See [large heaps](gc.md#large-heaps)"}},
    {Topic::Memory, "-Xgcpolicy:<NAME>", field<&Settings::policy>, "choose the collector"},
    {"-XX", "+UseEpsilonGC", handler<chooseNoCollector>, "as -Xgcpolicy:nogc"},
    {Topic::Memory, "-Xgcthreads<COUNT>", field<&Settings::threads>, "the number of threads that collect, cut to 256",
     {.least = 1, .defaultText = "the processors, and half of those beyond 8"}},
    {"-XX", "ParallelGCThreads=<COUNT>", field<&Settings::threads>, "as -Xgcthreads, with 0 for the default",
     {.most = 1024}},
    {Topic::Memory, "-Xcompactgc", constant<&Settings::compaction, Compaction::Always>,
     "compact in every global collection", {.defaultText = "when tenure is fragmented"}},
    {Topic::Memory, "-Xnocompactgc", constant<&Settings::compaction, Compaction::Never>, "never compact"},
    {Topic::Memory, "-Xnoclassgc", field<&Settings::unloadClasses>, "never unload classes",
     {.hotspotName = "-ClassUnloading", .aliases = "-noclassgc"}},
    {Topic::Memory, "-Xdisableexplicitgc", field<&Settings::allowExplicitCollection>, "make System.gc() do nothing",
     {.hotspotName = "+DisableExplicitGC"}},

    {Topic::Memory, "-Xgc:<OPTION,...>", handler<tuneCollector>, "tune or test the collector",
     {.notes = "See [its sub-options](gc.md#options)"}},
    {"-Xgc", "stress=<N>", field<&Settings::stressInterval>, "collect at every Nth allocation",
     {.least = 1, .defaultText = "never", .notes = "Every 16th collection is global and every 48th compacts"}},
    {"-Xgc", "concurrentMark", constant<&Settings::concurrentMark, true>,
     "collect a large tenure beside the program, as gencon does by default"},
    {"-Xgc", "noConcurrentMark", constant<&Settings::concurrentMark, false>, "stop the world for every global collection"},
    {"-Xgc", "stressConcurrent", field<&Settings::stressesConcurrency>,
     "collect concurrently all the time, however small the heap, with random delays and tiny increments"},
    {"-Xgc", "fvtest=forcePoisonEvacuate", field<&Settings::poisonEvacuated>,
     "overwrite evacuated memory, so that a stale reference fails at once"},
    {"-Xgc", "fvtest=forceScavengerBackout", field<&Settings::failScavenges>, "make every third scavenge fail"},

    {Topic::Diagnosis, "-Xcheck:gc[:<OPTION,...>]", handler<checkHeap>,
     "check roots, headers, references and cards before and after each collection",
     {.notes = "See [its sub-options](gc.md#options)"}},
    {"-XX", "+VerifyBeforeGC|+VerifyAfterGC", field<&Settings::verify>, "as -Xcheck:gc"},
    {"-Xcheck:gc", "all", constant<&Settings::verify, true>, "check everything, as the heap checker always does"},
    {"-Xcheck:gc", "abort", field<&Settings::abortOnBadHeap>, "end the process after a check that finds a fault"},
    {"-Xcheck:gc", "interval=<N>", field<&Settings::verifyInterval>, "check only every Nth collection", {.least = 1}},
    {"-Xcheck:gc", "maxerrors=<N>", field<&Settings::maxErrors>, "the most faults to report"},
};
// clang-format on

}  // namespace

Settings settingsFrom(const options::Values& values) {
  Settings settings = values.get<Settings>();
  settings.optionValues = &values;
  return settings;
}

}  // namespace gc
