// The registry, on options of this file's own.
#include <gtest/gtest.h>

#include "options/help.h"
#include "options/parsing.h"

namespace options {
namespace {

enum class Mode { Usual, Eager };

struct Settings {
  size_t bytes = 4096;
  uint8_t width = 8;
  bool unloads = true;
  double share = 0;
  Mode mode = Mode::Usual;
};

Problem checkEven(uint8_t& width) { return width % 2 == 0 ? "" : "it must be even"; }
Problem tune(Values& values, std::string_view list) { return applySubOptions(values, "-Xtune", list); }

VM_OPTION Declaration kOptions[] = {
    {Topic::Memory, "-Xm<SIZE>", field<&Settings::bytes>, "the size", {.hotspotName = "Size", .aliases = "-m"}},
    {Topic::Memory, "-Xmw<N>", field<&Settings::width, checkEven>, "the width"},
    {Topic::Memory, "-Xkeep", field<&Settings::unloads>, "never unload", {.hotspotName = "-Unloading"}},
    {Topic::Execution, "-Xtune[:<A|B>]", handler<tune>, "tune it"},
    {Topic::Compatibility, "-Xeager", constant<&Settings::mode, Mode::Eager>, "be eager"},
    {"-XX", "Share=<PERCENT>", field<&Settings::share>, "a share", {.most = 100}},
};
VM_OPTION Option<std::string> kPath{Topic::Standard, "-p|--path <PATH>", "the path"};
VM_OPTION Option<int32_t> kAge{"-Xtune", "age=<N>", 6, "the age", {.least = 1, .most = 14, .notes = "See `x`"}};
VM_OPTION Option<bool> kSync{"-Xtune", "sync", "wait"};
VM_OPTION Option<std::vector<std::string>> kSkip{"-Xtune", "skip=<NAME>", "skip these"};

std::string problemOf(std::string_view argument) {
  Values values;
  return applyOption(values, argument).text();
}

Values parse(std::initializer_list<std::string_view> arguments) {
  Values values;
  for (std::string_view argument : arguments) EXPECT_EQ(applyOption(values, argument).text(), "") << argument;
  return values;
}

TEST(Registry, HoldsEveryDeclarationWithNoGaps) {
  ASSERT_EQ(registry().size(), std::size(kOptions) + 4);
  for (const Declaration& option : registry()) EXPECT_STREQ(option.file, __FILE__);
}

TEST(Registry, OptionsThatAreNotGivenHaveTheirDefaults) {
  const Values& values = Values::defaults();
  EXPECT_EQ(values[kAge], 6);
  EXPECT_FALSE(values[kSync]);
  EXPECT_TRUE(values[kSkip].empty());
  EXPECT_EQ(values.get<Settings>().bytes, 4096);
}

TEST(Registry, SetsOfValuesAreIndependent) {
  const Values first = parse({"-Xtune:age=2", "-Xm1k"});
  const Values second = parse({"-Xtune:age=3"});
  EXPECT_EQ(first[kAge], 2);
  EXPECT_EQ(second[kAge], 3);
  EXPECT_EQ(second.get<Settings>().bytes, 4096);
}

TEST(Registry, TheLongestNameAndTheLastUseWin) {
  const Settings settings = parse({"-Xm1m", "-Xmw4", "-m2G", "-Xkeep", "-Xkeep", "-Xeager"}).get<Settings>();
  EXPECT_EQ(settings.bytes, size_t{2} << 30);
  EXPECT_EQ(settings.width, 4);
  EXPECT_FALSE(settings.unloads);
  EXPECT_EQ(settings.mode, Mode::Eager);
}

TEST(Registry, EachFormTakesItsValueFromItsOwnPlace) {
  EXPECT_EQ(findOption("-p").option, &kPath);
  EXPECT_FALSE(findOption("-p").value);
  EXPECT_EQ(findOption("--path=a=b").value, "a=b");
  EXPECT_EQ(findOption("-Xtune").value, "");
  for (const char* unknown : {"-p=a", "-Xtunes", "-Xkeep:x", "age=3", "sync", ""})
    EXPECT_EQ(findOption(unknown).option, nullptr) << unknown;
}

TEST(Registry, SubOptionsCombine) {
  const Values values = parse({"-Xtune:sync,,skip=a=b", "-Xtune:skip=c"});
  EXPECT_TRUE(values[kSync]);
  EXPECT_EQ(values[kSkip], (std::vector<std::string>{"a=b", "c"}));
}

TEST(Registry, AProblemNamesWhatIsNeeded) {
  for (const char* bad : {"age=0", "age=15", "age=-1", "age=2x", "age=", "age"})
    EXPECT_EQ(problemOf(std::string("-Xtune:") + bad), "age needs a whole number from 1 to 14");
  EXPECT_EQ(problemOf("-Xtune:sync=1"), "sync takes no value");
  EXPECT_EQ(problemOf("-Xtune:skip="), "skip needs a value, after =");
  EXPECT_EQ(problemOf("-Xtune:ages=1"), "-Xtune has no sub-option 'ages=1'; it takes age=N, sync, skip=NAME");
  EXPECT_EQ(problemOf("-Xmw256"), "it needs a whole number from 0 to 255");
  EXPECT_EQ(problemOf("-Xmw3"), "it must be even");
  EXPECT_EQ(nearestOption("-Xtnue:sync"), "-Xtune:sync");
}

TEST(Registry, SizesHaveUnitsAndLimits) {
  EXPECT_EQ(*parseSize("3T"), size_t{3} << 40);
  for (const char* bad : {"", "k", "1kk", "1q", "-1", "99999999999t"}) EXPECT_TRUE(parseSize(bad).failed()) << bad;
  EXPECT_EQ(parseSize("1", {1024, 1 << 20}).problem().text(), "it needs a size from 1k to 1m");
  EXPECT_EQ(sizeText(1025), "1025");
}

TEST(Registry, HotSpotsNamesReachTheSameValues) {
  Values values;
  const auto set = [&](std::string_view name, std::string_view text) {
    return setAsHotSpotFlag(*findHotSpotFlag(name), values, text).text();
  };
  EXPECT_EQ(set("Size", "8k") + set("Unloading", "-") + set("Share", "12.5"), "");
  EXPECT_EQ(values.get<Settings>().bytes, 8192);
  EXPECT_EQ(values.get<Settings>().share, 12.5);
  EXPECT_FALSE(values.get<Settings>().unloads);
  EXPECT_EQ(set("Unloading", "+"), "");
  EXPECT_TRUE(values.get<Settings>().unloads);
  EXPECT_EQ(set("Unloading", ""), "it needs + or - before its name");
  EXPECT_EQ(set("Share", "nan"), "it needs a number from 0 to 100");
  EXPECT_EQ(findHotSpotFlag("Siz"), nullptr);
}

TEST(Registry, KnowsEachValueAndItsOrigin) {
  Values values;
  values.setOrigin("A_VARIABLE");
  ASSERT_FALSE(applyOption(values, "-Xtune:age=2,sync"));
  values.setOrigin("the command line");
  ASSERT_FALSE(applyOption(values, "-Xtune:age=3"));
  EXPECT_EQ(kAge.valueText(values), "3");
  EXPECT_EQ(values.lastUseOf(kAge)->origin, "the command line");
  EXPECT_EQ(values.lastUseOf(kSync)->origin, "A_VARIABLE");
  EXPECT_EQ(values.lastUseOf(kOptions[0]), nullptr);
  EXPECT_EQ(kOptions[0].valueText(values), "4k");
}

TEST(Registry, WritesTheHelp) {
  EXPECT_EQ(helpText({Topic::Standard, Topic::Execution}),
            "  -p, --path PATH             the path\n"
            "  -Xtune[:A|B]                tune it\n"
            "  -Xtune:age=N                the age (1 to 14; default: 6)\n"
            "  -Xtune:sync                 wait\n"
            "  -Xtune:skip=NAME            skip these\n");
}

TEST(Registry, ReplacesTheTablesOfAManual) {
  EXPECT_EQ(*refreshManual("a\n<!-- options: execution -Xtune -->\n| stale |\n\n| other |\n"),
            "a\n<!-- options: execution -Xtune -->\n| Option | Meaning |\n| --- | --- |\n"
            "| `-Xtune[:A\\|B]` | Tune it |\n"
            "| `-Xtune:age=N` | The age (1 to 14; default: 6). See `x` |\n"
            "| `-Xtune:sync` | Wait |\n"
            "| `-Xtune:skip=NAME` | Skip these |\n\n| other |\n");
  EXPECT_TRUE(refreshManual("<!-- options: -Xnothing -->\n").failed());
}

TEST(Registry, FindsDeclarationsThatContradictEachOther) {
  EXPECT_FALSE(checkDeclarations(std::span(kOptions).first(5)));
  const Declaration orphan[] = {kAge};
  EXPECT_TRUE(checkDeclarations(orphan).text().ends_with("there is no option -Xtune"));
  const Declaration twice[] = {kOptions[2],
                               {Topic::Memory, "-Xother", kOptions[2].binding, "x", {.hotspotName = "+Unloading"}}};
  EXPECT_TRUE(checkDeclarations(twice).text().ends_with("-XX:Unloading is declared twice"));
}

TEST(OrProblem, HoldsAValueOrSaysWhyNot) {
  const OrProblem<std::string> value = std::string("text");
  EXPECT_FALSE(value.failed() || value.problem());
  EXPECT_EQ(value->size(), 4);
  const OrProblem<std::string> failure = Problem("why");
  EXPECT_TRUE(failure.failed());
  EXPECT_EQ(failure.problem().text(), "why");
  EXPECT_DEATH(static_cast<void>(failure->size()), "");
}

}  // namespace
}  // namespace options
