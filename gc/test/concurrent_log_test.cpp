// The XML log of a concurrent collection, and what vm-gclog makes of it. The events are fired by hand, so that each
// figure is known.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <pugixml.hpp>

#include "gc/analysis/summary.h"
#include "gc/log/verbose_log.h"
#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "port/file.h"
#include "port/system.h"
#include "port/time.h"

namespace gc {
namespace {

using namespace hooks;  // NOLINT(google-build-using-namespace): this file is about nothing but those events

constexpr int64_t kMilli = port::kNanosPerMilli;
constexpr HeapOccupancy kHeap{.tenureUsed = 3 << 20, .tenureTotal = 4 << 20};

template <typename... Events>
void fire(Events... events) {
  (Hooks::fire(std::move(events)), ...);
}

template <typename... Events>
void pause(PauseCause cause, const char* reason, int64_t millis, Events... events) {
  fire(PauseStarted{.cause = cause, .reason = reason, .lastToStopName = "main"}, events...,
       PauseEnded{.nanos = millis * kMilli, .allocationSatisfied = true, .occupancy = kHeap});
}

// One collection that completes, one that falls behind, and one that System.gc() cuts short.
void fireThreeCollections() {
  const CycleStarted scavenging{CycleKind::Scavenge, kHeap};
  const CycleEnded scavenged{CycleKind::Scavenge, kHeap};
  const CycleStarted collecting{CycleKind::Global, kHeap};
  const CycleEnded collected{CycleKind::Global, kHeap};
  const ConcurrentKickoff kickoff{"threshold reached", kHeap, 1 << 20};

  fire(HeapCreated{.policy = "gencon"});
  pause(PauseCause::NurseryFull, nullptr, 1, scavenging, scavenged, kickoff);
  fire(ConcurrentPhaseStarted{ConcurrentPhase::Mark});
  pause(PauseCause::Concurrent, "mark", 2, MarkIncrementEnded{kMilli, 100, 2000, 7, false});
  pause(PauseCause::Concurrent, "mark", 3, MarkIncrementEnded{kMilli, 130, 2500, 9, true},
        ConcurrentPhaseEnded{ConcurrentPhase::Mark, 40 * kMilli}, collecting, collected);
  pause(PauseCause::Concurrent, "evacuate", 4, scavenging, scavenged, RegionsEvacuated{kMilli, 2, 0, {10, 2 << 20}},
        MemoryReturned{3 << 20, 80 * kMilli});
  fire(ConcurrentEnded{90 * kMilli, 5 * kMilli, kHeap});

  pause(PauseCause::Requested, "native out of memory", 1, kickoff);
  pause(PauseCause::TenureFull, nullptr, 50, ConcurrentHalted{"tenure is full", false},
        MarkIncrementEnded{40 * kMilli, 900, 0, 0, true}, collecting, collected,
        ConcurrentEnded{60 * kMilli, 0, kHeap});

  pause(PauseCause::NurseryFull, nullptr, 1, scavenging, scavenged, kickoff);
  pause(PauseCause::Requested, "explicit", 70, ConcurrentHalted{"a full collection", true},
        ConcurrentEnded{30 * kMilli, 0, kHeap}, collecting, collected);
}

class ConcurrentLog : public testing::Test {
 protected:
  void TearDown() override {
    for (const char* suffix : {"", ".001", ".002", ".003"}) port::removeFile(path + suffix);
  }

  void write(uint32_t files = 0, uint32_t pausesPerFile = 0) const {
    const auto log = startVerboseLog({.xml = true, .file = path, .files = files, .pausesPerFile = pausesPerFile});
    fireThreeCollections();
  }

  const std::string path = fmt::format("{}concurrent log {}.xml", testing::TempDir(), port::processId());
};

TEST_F(ConcurrentLog, HasTheElementsOfOpenJ9) {
  write();
  pugi::xml_document log;
  ASSERT_TRUE(log.load_file(path.c_str()));
  for (const char* condition : {
           "count(concurrent-kickoff/kickoff[@targetBytes = 3145728 and @tenureFreeBytes = 1048576]) = 3",
           "concurrent-start[@type = 'mark']/@contextid = concurrent-kickoff[1]/@id",
           "gc-op[@type = 'tracing'][2]/trace/@bytesTraced = 30",
           "concurrent-global-final[1]/concurrent-trace-info[@tracedByHelpers = 2500 and @cardsCleaned = 9]",
           "concurrent-global-final[2]/concurrent-trace-info/@reason = 'tracing halted'",
           "concurrent-halted/halted/@status = 'tenure is full'",
           "concurrent-aborted/reason/@value = 'a full collection'",
           "concurrent-end[last()]/concurrent-mark-end/@reasonForTermination = 'aborted'",
           "heap-resize[@type = 'release free pages']/@amount = 3145728",
           // What GCViewer needs to count a pause.
           "count(exclusive-start) = 8 and count(af-start | sys-start[@reason = 'explicit']) = 8",
           "count(gc-start/mem-info[@free = 1048576]) = 8 and count(gc-end/mem-info[@free = 1048576]) = 8",
           "count(allocation-satisfied) = 3 and count(af-end) = count(af-start)",
       }) {
    EXPECT_TRUE(pugi::xpath_query(condition).evaluate_boolean(log.child("verbosegc"))) << condition;
  }
  int expectedId = 0;
  for (const pugi::xpath_node& id : log.select_nodes("//@id")) EXPECT_EQ(id.attribute().as_int(), ++expectedId);
}

TEST_F(ConcurrentLog, LeavesAPolicysOwnPhasesInTheirCycle) {
  {
    const auto log = startVerboseLog({.xml = true, .file = path});
    fire(HeapCreated{.policy = "other"});
    pause(PauseCause::TenureFull, nullptr, 5, CycleStarted{CycleKind::Scavenge, kHeap},
          PhaseEnded{"<count>", 2 * kMilli, {3, 48}}, RegionsEvacuated{kMilli}, CycleEnded{CycleKind::Scavenge, kHeap});
  }
  pugi::xml_document log;
  ASSERT_TRUE(log.load_file(path.c_str()));
  EXPECT_EQ(log.select_nodes("//gc-op[@contextid = //cycle-start/@id]").size(), 2U);
  EXPECT_EQ(log.select_node("//trace/@bytesTraced").attribute().as_int(), 48);
  const analysis::Phase first = analysis::readLogs({path})->at(0).pauses.at(0).phases.at(0);
  EXPECT_TRUE(first.name == "<count>" && first.millis == 2);
}

TEST_F(ConcurrentLog, IsSummarisedAcrossRotatedFiles) {
  write(3, 3);
  const std::vector<analysis::Run> runs = *analysis::readLogs({path});
  ASSERT_EQ(runs.size(), 1U);
  std::string totals;
  for (const analysis::Distribution& row : rowsOf(summarize(runs[0])))
    totals += fmt::format("{} {} {}; ", row.name, row.count, row.total);
  EXPECT_EQ(totals,
            "all pauses 8 132; scavenge pauses 2 2; global pauses 2 120; concurrent pauses 3 9; time to safepoint 8 0; "
            "phase tracing 3 42; phase evacuate 1 1; "
            "concurrent collection 3 180; concurrent pacing 1 5; concurrent mark 1 40; ");
  for (const char* part :
       {"evacuated        2.0 MiB", "returned         3.0 MiB", "halted           1 (tenure is full)"})
    EXPECT_NE(asText(runs).find(part), std::string::npos) << part;
  EXPECT_NE(asJson(runs).find(R"("halted": {"a full collection": 1, "tenure is full": 1})"), std::string::npos);
  for (const char* part : {"<polygon points", "<path class=\"band\"", "concurrent collection</th><td>3<"})
    EXPECT_NE(asHtml(runs).find(part), std::string::npos) << part;
}

TEST_F(ConcurrentLog, CutOffInAnElementGivesTheCollectionsBeforeIt) {
  write();
  const std::string log = *port::readFile(path);
  const size_t start = log.rfind("<concurrent-end");
  for (size_t length = start; length < log.rfind("</concurrent-end>"); length += 7) {
    ASSERT_FALSE(port::writeFile(path, log.substr(0, length)));
    EXPECT_EQ(analysis::readLogs({path})->at(0).background.collections.size(), 2U);
  }
}

}  // namespace
}  // namespace gc
