// Settings, the free list, the logs, their reader, and the scenario runner.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <pugixml.hpp>

#include "gc/analysis/summary.h"
#include "gc/log/verbose_log.h"
#include "gc/scenario/scenario.h"
#include "gc/scenario/shadow_heap.h"
#include "gc/spaces/free_list.h"
#include "options/parsing.h"
#include "port/file.h"
#include "port/system.h"

namespace gc {
namespace {

testing::AssertionResult contains(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << part << "\" is not in \"" << text << '"';
}

std::string errorOf(const Settings& settings) { return ShadowHeap().start(settings).text(); }

TEST(Settings, AreParsedOrRefusedByName) {
  options::Values values;
  const auto apply = [&](const std::string& argument) { return options::applyOption(values, argument).text(); };
  EXPECT_EQ(apply("-Xgc:stress=7,scvTenureAge=3,fvtest=forcePoisonEvacuate"), "");
  EXPECT_EQ(apply("-Xcheck:gc:all:all:abort,interval=2"), "");
  const Settings settings = settingsFrom(values);
  EXPECT_TRUE(settings.stressInterval == 7 && settings.poisonEvacuated);
  EXPECT_TRUE(settings.verify && settings.abortOnBadHeap && settings.verifyInterval == 2);
  for (const char* bad : {"-Xgc:stress=0", "-Xgc:stress=", "-Xgc:stress=5x"}) {
    EXPECT_TRUE(contains(apply(bad), "stress needs a whole number from 1"));
  }
  EXPECT_EQ(apply("-Xgc:scvTenureAge=15"), "scvTenureAge needs a whole number from 1 to 14");
  EXPECT_TRUE(contains(apply("-Xgc:concurrentScavenge"), "concurrentScavenge"));
  EXPECT_EQ(apply("-Xverbosegclog:gc.log,2,30"), "");
  const auto log = values.get<LogSettings>();
  EXPECT_TRUE(log.file == "gc.log" && log.files == 2 && log.pausesPerFile == 30);
  for (const std::string bad : {"f,", "f,2", "f,0,3", "f,2,x", "f,1,2,3"}) {
    EXPECT_TRUE(contains(apply("-Xverbosegclog:" + bad), "two counts above zero"));
  }
}

TEST(Settings, ThatCannotBeAreRefused) {
  EXPECT_TRUE(contains(errorOf({.policy = "g1"}), "gencon, optthruput"));
  EXPECT_TRUE(contains(errorOf({.initialBytes = 64 * kMiB, .maxBytes = 32 * kMiB}), "(-Xms, 64 MiB)"));
  EXPECT_TRUE(contains(errorOf({.maxBytes = 1000}), "too small"));
  testing::internal::CaptureStderr();
  EXPECT_EQ(errorOf({.maxBytes = SIZE_MAX}), "");
  EXPECT_TRUE(contains(testing::internal::GetCapturedStderr(), "is cut from"));
}

TEST(FreeList, GivesTheFirstFitFromTheThreadsOwnList) {
  constexpr size_t kCard = kCardBytes;
  FreeList list(9);
  list.rebuild({{0, 2 * kCard}, {10 * kCard, 60 * kCard}, {100 * kCard, 104 * kCard}, {200 * kCard, 240 * kCard}});
  EXPECT_EQ(list.take(3 * kCard, 3 * kCard, 0).start, 10 * kCard);
  EXPECT_EQ(list.take(kCard, 8 * kCard, 0).size(), 2 * kCard);
  EXPECT_EQ(list.take(3 * kCard, 3 * kCard, 1).size(), 4 * kCard) << "a remainder too small to list goes too";
  EXPECT_EQ(list.take(41 * kCard, 41 * kCard, 1).start, 13 * kCard);
  EXPECT_TRUE(isEmpty(list.take(41 * kCard, 41 * kCard, 0)));
  EXPECT_EQ(list.bytes(), 46 * kCard);
  EXPECT_TRUE(contains(list.describe(), "Free chunk 0x19000 -> 0x1e000 (20480)"));
}

class Logs : public testing::Test {
 protected:
  void TearDown() override {
    for (const std::string& name : port::listDirectory(folder_).value_or(std::vector<std::string>()))
      port::removeFile(path(name));
    port::removeFile(folder_);
  }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

  // Each pause is a scavenge, but for the last.
  static void runWithLog(const LogSettings& settings, uint64_t pauses) {
    const std::unique_ptr<VerboseLog> log = startVerboseLog(settings);
    ShadowHeap shadow;
    ASSERT_EQ(shadow.start({.maxBytes = 16 * kMiB, .initialNurseryBytes = kMiB, .maxNurseryBytes = kMiB}).text(), "");
    shadow.addRoot(shadow.allocate(10));
    while (shadow.heap().statistics().scavenges.count + 1 < pauses) shadow.allocate(200);
    shadow.collect(CollectionReason::Explicit);
  }

  OrProblem<std::vector<analysis::Run>> read(const std::string& text) const {
    port::createParentDirectories(path("given.xml"));
    EXPECT_FALSE(port::writeFile(path("given.xml"), text));
    return analysis::readLogs({path("given.xml")});
  }

 private:
  std::string folder_ = fmt::format("{}gc logs {}", testing::TempDir(), port::processId());
};

TEST_F(Logs, AreWellFormedWithRisingIds) {
  runWithLog({.xml = true, .file = path("gc.%pid.xml"), .arguments = {"-Da=<\"&>"}}, 3);
  pugi::xml_document log;
  ASSERT_TRUE(log.load_file(path(fmt::format("gc.{}.xml", port::processId())).c_str()));
  EXPECT_STREQ(log.select_node("//vmarg/@name").attribute().value(), "-Da=<\"&>");
  EXPECT_EQ(log.select_nodes("/verbosegc/af-end[@success='true']").size(), 2U);
  EXPECT_EQ(log.select_nodes("/verbosegc/gc-op[@contextid = preceding-sibling::cycle-start[1]/@id]").size(), 5U);
  int expectedId = 0;
  for (const pugi::xpath_node& id : log.select_nodes("//@id")) EXPECT_EQ(id.attribute().as_int(), ++expectedId);
}

TEST_F(Logs, RotateAndAreReadBackAsOne) {
  runWithLog({.xml = true, .file = path("gc.xml"), .files = 3, .pausesPerFile = 2}, 9);
  runWithLog({.xml = true, .file = path("other.xml")}, 2);
  EXPECT_FALSE(port::fileExists(path("gc.xml.004")));
  const std::vector<analysis::Run> runs = *analysis::readLogs({path("gc.xml"), path("other.xml")});
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(runs[0].files, (std::vector{path("gc.xml.003"), path("gc.xml.001"), path("gc.xml.002")}));
  ASSERT_EQ(runs[0].pauses.size(), 5U);
  EXPECT_EQ(runs[0].pauses.back().kind, analysis::PauseKind::Global);
  EXPECT_FALSE(runs[0].isCutOff);
}

TEST_F(Logs, ThatCannotBeWrittenOnlyWarn) {
  testing::internal::CaptureStderr();
  runWithLog({.xml = true, .file = "/dev/full"}, 2);
  runWithLog({.xml = true, .file = "/dev/null/gc.xml"}, 2);
  const std::string errors = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(contains(errors, "cannot write the GC log /dev/full: No space"));
  EXPECT_TRUE(contains(errors, "cannot open the GC log /dev/null/gc.xml"));
  EXPECT_TRUE(contains(errors, "</verbosegc>"));
}

// Pause n starts n seconds in, takes n milliseconds, allocates 2000 bytes and promotes 500.
std::string madeUpLog(int pauses) {
  std::string log = "<verbosegc>\r\n<initialized id='1' timestamp='2026-01-31T23:59:00.000'/>\r\n";
  for (int n = 1; n <= pauses; ++n) {
    log += fmt::format(
        "a < program's & output\r\n<exclusive-start timestamp='2026-{}:{:02}.000' intervalms='1000.000'/>\r\n"
        "<gc-start type='scavenge'/><allocation-stats totalBytes='2000'/>\r\n"
        "<gc-op type='&lt;b>' timems='0.5'><memory-copied type='tenure' bytes='500'/></gc-op>\r\n<exclusive-end "
        "durationms='{}'/>\r\n",
        n < 60 ? "01-31T23:59" : fmt::format("02-01T00:{:02}", n / 60 - 1), n % 60, n);
  }
  return log;
}

TEST_F(Logs, AreSummarised) {
  const std::vector<analysis::Run> runs = *read("\xef\xbb\xbf" + madeUpLog(200) + "</verbosegc>");
  const analysis::Summary summary = summarize(runs.at(0));
  const analysis::Distribution& all = summary.pauses.front();
  EXPECT_EQ(std::tuple(all.count, all.min, all.mean, all.p99, all.max), std::tuple(200, 1, 100.5, 198, 200));
  EXPECT_DOUBLE_EQ(summary.elapsedSeconds, 200.2);
  EXPECT_NEAR(summary.throughputPercent, 89.96, 0.01);
  EXPECT_NEAR(summary.perSecond(summary.allocatedBytes), 1998, 1);
  EXPECT_EQ(summary.promotedBytes, 100'000U);
  EXPECT_TRUE(contains(asText(runs), "198.000"));
  EXPECT_TRUE(contains(asJson(runs), R"("<b>": {"count": 200, "min_ms": 0.500)"));
  EXPECT_TRUE(contains(asHtml(runs), "phase &#60;b&#62;"));
}

TEST_F(Logs, CutOffAnywhereGiveTheirCompletePauses) {
  const std::string log = madeUpLog(2);
  const size_t firstEnd = log.find('>', log.find("<exclusive-end")) + 1;
  for (size_t length = log.find('>'); length < log.rfind('>'); ++length) {
    const analysis::Run run = read(log.substr(0, length))->at(0);
    EXPECT_EQ(run.pauses.size(), length < firstEnd ? 0U : 1U);
    EXPECT_TRUE(run.isCutOff && run.damagedPauses == 0);
  }
}

TEST_F(Logs, LoseOnlyADamagedPause) {
  std::string log = madeUpLog(70);
  log.erase(log.find("</gc-op>", log.size() / 2), 3);
  const analysis::Run run = read(log)->at(0);
  EXPECT_EQ(run.damagedPauses, 1U);
  EXPECT_NEAR(run.pauses.back().startSeconds, 70, 1e-3);
  EXPECT_TRUE(contains(read("[0.1s][info][gc] Using G1").problem().text(), "not a log"));
}

class Scenarios : public testing::TestWithParam<std::tuple<std::string, std::string>> {};

INSTANTIATE_TEST_SUITE_P(
    , Scenarios,
    testing::Combine(testing::ValuesIn(port::listDirectory(GC_SCENARIOS).value_or(std::vector<std::string>())),
                     testing::Values("gencon", "optthruput", "semispace", "immix", "refcount", "nogc")),
    [](const auto& info) {
      const std::string& file = std::get<0>(info.param);
      return file.substr(0, file.find('.')) + "_" + std::get<1>(info.param);
    });

TEST_P(Scenarios, Pass) {
  const auto& [file, policy] = GetParam();
  auto parsed = *scenario::parse(file, *port::readFile(GC_SCENARIOS "/" + file));
  parsed.settings.policy = policy;
  const scenario::Outcome outcome = scenario::run(parsed, false);
  EXPECT_TRUE(parsed.warnings.empty());
  EXPECT_GT(outcome.checksPassed, 0U);
  EXPECT_EQ(outcome.failure.text(), "");
}

std::string problemIn(const std::string& body) {
  const OrProblem<scenario::Scenario> parsed = scenario::parse("f.xml", "<gc-config>\r\n" + body + "</gc-config>");
  std::string text = (parsed.failed() ? parsed.problem() : scenario::run(*parsed, false).failure).text();
  // The cases give only the line and the cause.
  const std::string_view kind = parsed.failed() ? "error: " : "failed: ";
  return text.erase(std::min(text.find(kind), text.size()), kind.size());
}

TEST(BadScenarios, GetTheirLineAndCause) {
  const std::string root = "<allocation><object namePrefix='a' type='root' numOfFields='1'/></allocation>\r\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"<option sizeUnit='TB'/>", "2: <option>: sizeUnit=\"TB\" is not one of B"},
      {"<option memoryMax='5'/>", "2: the maximum heap"},
      {root + "<option/>", "3: <option>: it must come first"},
      {root + "<allocation>", "3: this is not well-formed XML"},
      {"<allocation><object namePrefix='a' type='normal'/></allocation>",
       "2: <object>: a normal object must be inside"},
      {"<allocation><object namePrefix='a' type='root' depth='x'/></allocation>", "2: <object>: depth=\"x\" is not"},
      {"<allocation><object namePrefix='a' type='root' breadth='9' depth='99'/></allocation>", "more than the limit"},
      {"<allocation><object namePrefix='a' type='root' depth='2'/></allocation>", "2: a_0_0 has no unused slot"},
      {"<option memoryMax='2000000'/><allocation><object namePrefix='a' type='root' "
       "numOfFields='900000'/></allocation>",
       "2: no memory for a_0_0"},
      {root + "<mutation><link from='a_0_0' slot='1' to='a_0_0'/></mutation>", "3: slot 1 is out of range"},
      {root + "<mutation><addRoot name='b'/></mutation>", "3: no object is named b"},
      {root + "<mutation><removeRoot name='a_0_0'/></mutation><operation><systemCollect/></operation>"
              "<mutation><addRoot name='a_0_0'/></mutation>",
       "3: a_0_0 has been collected"},
      {"<verification><verboseGC xpathNodes='//[' xquery='1'/></verification>", "is not XPath"},
      {"<verification><verboseGC xpathNodes='//gc-op' xquery='true()'/></verification>", "2: //gc-op selects nothing"},
      {"<verification><verboseGC xpathNodes='/verbosegc' xquery='gc-op'/></verification>",
       "2: gc-op is false for 1 of the 1"},
  };
  for (const auto& [body, expected] : cases) EXPECT_TRUE(contains(problemIn(body), expected));
}

TEST(ShadowHeap, NoticesAnEdgeThatChanged) {
  ShadowHeap shadow;
  ASSERT_EQ(shadow.start({.maxBytes = 8 * kMiB}).text(), "");
  const ShadowHeap::Id root = shadow.allocate(2);
  shadow.addRoot(root);
  shadow.link(root, 1, root);
  StandaloneClient::slotOf(shadow.objectOf(root), 1) = {};
  shadow.collect(CollectionReason::Nursery);
  EXPECT_TRUE(contains(shadow.fault().text(), "holds 0x0 in slot 1"));
}

}  // namespace
}  // namespace gc
