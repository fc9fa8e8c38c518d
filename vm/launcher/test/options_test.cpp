// Tests the parsing of the command line, environment variables and argument files, without starting a VM.
#include <gtest/gtest.h>

#include "gc/settings.h"
#include "options/parsing.h"
#include "port/file.h"
#include "vm/flags/fixed_flags.h"
#include "vm/launcher/jdk_tools.h"
#include "vm/launcher/options.h"
#include "vm/model/vm.h"

namespace vm::launcher {
namespace {

std::map<std::string, std::string> variables;

class Parsing : public testing::Test {
 protected:
  void SetUp() override { variables.clear(); }

  static ParsedOptions attempt(const Words& words) {
    return parseOptions(words,
                        [](const char* name) { return variables.contains(name) ? variables[name].c_str() : nullptr; });
  }

  // The launcher's settings, with those of the subsystems that the tests look at.
  struct Parsed : Options {
    gc::Settings heap;
    Settings settings;
  };

  static Parsed parse(const Words& words) {
    ParsedOptions parsed = attempt(words);
    EXPECT_EQ(parsed.problem.text(), "");
    return {parsed.options, parsed.values.get<gc::Settings>(), parsed.values.get<Settings>()};
  }

  static void expectProblem(const Words& words, const std::string& fragment) {
    std::string problem = attempt(words).problem.text();
    EXPECT_NE(problem.find(fragment), problem.npos) << problem;
  }

  static Words propertiesOf(const Options& options) {
    Words pairs;
    for (const Property& property : options.process.properties) pairs.push_back(property.name + "=" + property.value);
    return pairs;
  }

  static std::string fileWith(const std::string& name, std::string_view text) {
    std::string path = testing::TempDir() + "vitrine-options/" + name;
    EXPECT_TRUE(port::createParentDirectories(path) && !port::writeFile(path, text));
    return path;
  }
};

TEST_F(Parsing, WordsAfterTheMainClassAreTheProgramsOwn) {
  Parsed options = parse({"-cp", "a:b", "-Dx=1=2", "-Dy", "Main", "-Xmx", "@nothing"});
  EXPECT_EQ(options.mode, LaunchMode::Class);
  EXPECT_EQ(options.target, "Main");
  EXPECT_EQ(options.classPath, "a:b");
  EXPECT_EQ(options.programArguments, (Words{"-Xmx", "@nothing"}));
  EXPECT_EQ(propertiesOf(options), (Words{"x=1=2", "y="}));
  EXPECT_EQ(options.process.vmArguments, (Words{"-Dx=1=2", "-Dy"}));
}

TEST_F(Parsing, ReservedPropertiesCannotBeSet) {
  Parsed options = parse({"-Djava.vm.name=x", "-Djdk.module.addmods.0=x", "-Djdk.module.path=x", "-Djava.vm.own=x",
                          "--add-modules=java.sql", "Main"});
  EXPECT_EQ(propertiesOf(options), (Words{"java.vm.own=x", "jdk.module.addmods.0=java.sql"}));
}

TEST_F(Parsing, ExtensionFoldersAreRefused) {
  expectProblem({"-Djava.ext.dirs=lib", "Main"}, "use -cp");
  expectProblem({"-Djava.endorsed.dirs=lib", "Main"}, "--upgrade-module-path");
  EXPECT_EQ(parse({"-Djava.ext.dirs=", "Main"}).target, "Main");
}

TEST_F(Parsing, SizesMayBeGivenWithoutTheX) {
  Parsed options = parse({"-ms8m", "-mx4g", "-ss2m", "-m", "app"});
  EXPECT_EQ(options.heap.initialBytes, size_t{8} << 20);
  EXPECT_EQ(options.heap.maxBytes, size_t{4} << 30);
  EXPECT_EQ(options.settings.stackBytes, size_t{2} << 20);
  EXPECT_EQ(options.mode, LaunchMode::Module);
}

TEST_F(Parsing, AJarIsTheWholeClassPath) {
  variables["CLASSPATH"] = "ignored";
  Parsed options = parse({"-cp", "ignored", "-jar", "-ea", "app.jar", "x"});
  EXPECT_EQ(options.mode, LaunchMode::Jar);
  EXPECT_EQ(options.classPath, "app.jar");
  EXPECT_EQ(parse({"Main"}).classPath, "ignored");
}

TEST_F(Parsing, TheDefaultClassPathIsThatOfJava) {
  EXPECT_EQ(parse({"Main"}).classPath, ".");
  EXPECT_EQ(parse({fileWith("Main.java", "")}).classPath, ".");
  EXPECT_EQ(parse({"-cp", "", "Main"}).classPath, "");
  EXPECT_FALSE(parse({"--source", "17", "script"}).classPath);
  EXPECT_FALSE(parse({"-m", "app"}).classPath);
  EXPECT_FALSE(parse({"-version"}).classPath);
}

TEST_F(Parsing, AShebangLineIsSplitIntoWords) {
  const Parsed options = parse({"--source 17  -ea -Dx='a b'", "./script", "--source 21"});
  EXPECT_EQ(options.mode, LaunchMode::Source);
  EXPECT_EQ(propertiesOf(options), (Words{"jdk.internal.javac.source=17", "x=a b"}));
  EXPECT_TRUE(options.process.assertions.inApplication);
  EXPECT_EQ(options.programArguments, Words{"--source 21"});
  EXPECT_EQ(propertiesOf(parse({"--source=17\t-ea", "./script"})), Words{"jdk.internal.javac.source=17"});
  expectProblem({"--source 17 -Dx='a", "./script"}, "quote that is not closed");
}

TEST_F(Parsing, SourceRulesOutJarsAndModules) {
  expectProblem({"--source", "17", "-jar", "app.jar"}, "-jar is not allowed with --source");
  expectProblem({"--source", "17", "-m", "app"}, "-m is not allowed with --source");
}

TEST_F(Parsing, ModuleOptionsBecomeNumberedProperties) {
  Parsed options = parse({"--add-opens", "a/b=c", "--add-opens=d/e=f", "-p", "mods", "-m", "app/p.Main", "-p"});
  EXPECT_EQ(propertiesOf(options), (Words{"jdk.module.addopens.0=a/b=c", "jdk.module.addopens.1=d/e=f",
                                          "jdk.module.path=mods", "jdk.module.main=app"}));
  EXPECT_EQ(options.process.vmArguments, (Words{"--add-opens=a/b=c", "--add-opens=d/e=f", "--module-path=mods"}));
  EXPECT_EQ(options.programArguments, Words{"-p"});
}

TEST_F(Parsing, TheLongestNameWins) {
  Parsed options = parse({"-Xmn8m", "-Xmns2M", "-Xmx1g", "-Xss512k", "-XX:InitialHeapSize=65536000", "Main"});
  EXPECT_EQ(options.heap.initialNurseryBytes, 2 << 20);
  EXPECT_EQ(options.heap.maxNurseryBytes, 8 << 20);
  EXPECT_EQ(options.heap.maxBytes, 1 << 30);
  EXPECT_EQ(options.heap.initialBytes, 65536000);
  EXPECT_EQ(options.settings.stackBytes, 512 << 10);
}

TEST_F(Parsing, TheCommandLineOverridesTheEnvironment) {
  variables = {{"JAVA_TOOL_OPTIONS", "-Xmx1m -Da='x y'"}, {"JDK_JAVA_OPTIONS", "-Xms2m -Xmx2m"}};
  ParsedOptions parsed = attempt({"-Xmx3m", "Main"});
  EXPECT_EQ(parsed.values.get<gc::Settings>().maxBytes, 3 << 20);
  EXPECT_EQ(parsed.values.get<gc::Settings>().initialBytes, 2 << 20);
  EXPECT_EQ(propertiesOf(parsed.options), Words{"a=x y"});
  EXPECT_EQ(parsed.notes,
            "Picked up JAVA_TOOL_OPTIONS: -Xmx1m -Da='x y'\nNOTE: Picked up JDK_JAVA_OPTIONS: -Xms2m -Xmx2m\n");
}

TEST_F(Parsing, AProblemNamesTheOptionAndWhereItCameFrom) {
  expectProblem({"-Xmx12q", "Main"}, "-Xmx12q: it needs a size");
  expectProblem({"-Xmx99999999999t", "Main"}, "it needs a size");
  expectProblem({"-Xss1k", "Main"}, "from 128k to 1g");
  expectProblem({"-cp"}, "-cp needs PATH");
  expectProblem({"-jar"}, "-jar needs the path");
  expectProblem({"@/no/such/file"}, "cannot read the argument file /no/such/file");
  expectProblem({"@/dev/zero"}, "too large");
  expectProblem({"-agentlib:=server=y", "Main"}, "it needs the name of a library");
  expectProblem({"--add-opens=", "Main"}, "it needs a value");
  variables["JDK_JAVA_OPTIONS"] = "-Xmsx";
  expectProblem({"Main"}, "-Xmsx (from JDK_JAVA_OPTIONS)");
  variables["JDK_JAVA_OPTIONS"] = "-jar";
  expectProblem({"Main"}, "-jar is not allowed in JDK_JAVA_OPTIONS");
  variables["JDK_JAVA_OPTIONS"] = "-Da='open";
  expectProblem({"Main"}, "quote that is not closed");
}

TEST_F(Parsing, AnUnknownOptionIsRefusedWithTheNearest) {
  expectProblem({"-Xdump"}, "-Xdump needs a value after a colon");
  expectProblem({"@" + fileWith("wide", std::string_view("\xff\xfe-\0X\0", 6))}, "is in UTF-16");
  expectProblem({"-Xintt"}, "nearest known option is -Xint;");
  expectProblem({"-Xverbose:cg"}, "nearest known option is -Xverbose:gc;");
  expectProblem({"-Xnx64m"}, "nearest known option is -Xmx64m;");
  expectProblem({"-Xjti:count=1"}, "nearest known option is -Xjit:count=1;");
  expectProblem({"-XX:MaxMetaspaceSiez=1g"}, "the nearest is MaxMetaspaceSize");
  expectProblem({"-XX:MaxHeapSise=1g"}, "the nearest is MaxHeapSize");
}

TEST_F(Parsing, UnknownOptionsCanBeIgnored) {
  const std::string ignore = "-XX:+IgnoreUnrecognizedVMOptions";
  EXPECT_EQ(parse({"-XX:+Nonsense", "--long=1", ignore, "-Xnonsense", "-short", "Main"}).target, "Main");
  expectProblem({"--long", "Main", ignore}, "unknown option --long");
  expectProblem({"-XX:+Nonsense", ignore, "-XX:MaxHeapSize=12q", "Main"}, "it needs a size");
  variables["_JAVA_OPTIONS"] = ignore;
  EXPECT_EQ(parse({"--long", "Main"}).process.vmArguments, (Words{"--long", ignore}));
}

// No JDK has been chosen, so the release is the oldest.
TEST_F(Parsing, AnIgnoredOptionOfAnotherReleaseHasNoEffect) {
  const Parsed options = parse({"--finalization=disabled", "--illegal-native-access=deny",
                                "--sun-misc-unsafe-memory-access=no", "-XX:+IgnoreUnrecognizedVMOptions", "Main"});
  EXPECT_TRUE(options.settings.runsFinalizers);
  EXPECT_EQ(propertiesOf(options), Words{});
}

TEST_F(Parsing, HotSpotFlagsAreHonouredOrAccepted) {
  Parsed options = parse({"-XX:+UseG1GC", "-XX:G1HeapRegionSize=4m", "-XX:TieredStopAtLevel=1",
                          "-XX:+DisableExplicitGC", "-XX:ActiveProcessorCount=7", "-XX:MaxDirectMemorySize=1k",
                          "-server", "-XX:+UseSystemMemoryBarrier", "-XX:+ShowHiddenFrames", "Main"});
  EXPECT_FALSE(options.heap.allowExplicitCollection);
  EXPECT_EQ(options.process.processors, 7);
  EXPECT_EQ(propertiesOf(options), Words{"sun.nio.MaxDirectMemorySize=1024"});
}

TEST_F(Parsing, AFixedFlagTakesItsOwnValueAndRefusesAnotherWithAReason) {
  for (const flags::FixedFlag& flag : flags::fixedFlags()) {
    const bool isSwitch = flag.value == "true" || flag.value == "false";
    const std::string name(flag.name);
    const std::string on = "-XX:+" + name;
    const std::string off = "-XX:-" + name;
    const std::string own = !isSwitch ? "-XX:" + name + "=" + std::string(flag.value) : flag.value == "true" ? on : off;
    const std::string other = !isSwitch ? "-XX:" + name + "=77" : flag.value == "true" ? off : on;
    EXPECT_EQ(options::findHotSpotFlag(name), nullptr) << name;
    EXPECT_EQ(attempt({other, own, "Main"}).problem.text(), "");
    EXPECT_EQ(attempt({other, "Main"}).problem.text(),
              flag.whyRefused.empty() ? "" : other + ": " + std::string(flag.whyRefused));
    EXPECT_EQ(attempt({other, "-XX:+IgnoreUnrecognizedVMOptions", "Main"}).problem.text(), "");
  }
}

TEST_F(Parsing, AFlagNeedsTheFormOfItsType) {
  expectProblem({"-XX:+MaxHeapSize"}, "it takes a value after =");
  expectProblem({"-XX:DisableExplicitGC=true"}, "it needs + or -");
  EXPECT_EQ(parse({"-XX:MaxHeapSize=0x10m", "Main"}).heap.maxBytes, 16 << 20);
  EXPECT_EQ(parse({"-XX:ThreadStackSize=2k", "Main"}).settings.stackBytes, 2 << 20);
}

TEST_F(Parsing, AnOptionsFileStandsInPlaceOfItsName) {
  const std::string file =
      "-XX:VMOptionsFile=" + fileWith("vm.options", "\xef\xbb\xbf-Xms2m -Xmx2m\r\n\r\n-Dx='a b'\r\n");
  const std::string flags = "-XX:Flags=" + fileWith("flags", "# none\n+DisableExplicitGC\n");
  const Parsed options = parse({"-Xms1m", file, "-Xmx3m", flags, "Main"});
  EXPECT_EQ(options.heap.initialBytes, 2 << 20);
  EXPECT_EQ(options.heap.maxBytes, 3 << 20);
  EXPECT_FALSE(options.heap.allowExplicitCollection);
  EXPECT_EQ(propertiesOf(options), Words{"x=a b"});
  expectProblem({"-XX:VMOptionsFile=" + fileWith("nested", file), "Main"}, "is not allowed in -XX:VMOptionsFile=");
  expectProblem({"-XX:VMOptionsFile=" + fileWith("launching", "-jar"), "Main"}, "-jar is not allowed in");
  expectProblem({"-XX:VMOptionsFile=/no/such/file", "Main"}, "cannot read the options file /no/such/file");
}

TEST_F(Parsing, AFaultInTheCompilersListWaitsForTheCompiler) {
  const Parsed options = parse({"-Xjit:nonsense", "-Xint", "Main"});
  EXPECT_TRUE(options.interpretsOnly);
  EXPECT_TRUE(options.compilerProblem.text().starts_with("-Xjit:nonsense: "));
}

TEST_F(Parsing, EachValueKnowsWhereItCameFrom) {
  variables = {{"JAVA_TOOL_OPTIONS", "-Xmn1m"}};
  const ParsedOptions parsed = attempt({"-XX:NewSize=512k", "Main"});
  EXPECT_EQ(parsed.values.lastUseOf(*options::findOption("-Xmnx").option)->origin, "JAVA_TOOL_OPTIONS");
  EXPECT_EQ(parsed.values.lastUseOf(*options::findOption("-Xmns").option)->origin, "the command line");
  EXPECT_EQ(options::findHotSpotFlag("NewSize")->valueText(parsed.values), "512k");
}

TEST_F(Parsing, AnArgumentFileMayHoldTheMainClass) {
  std::string path = fileWith("arguments", "\xef\xbb\xbf-ea # on\r\n\r\n-cp \"a b\"\r\nMain one\r\n");
  Parsed options = parse({"@" + path, "two"});
  EXPECT_TRUE(options.process.assertions.inApplication);
  EXPECT_EQ(options.classPath, "a b");
  EXPECT_EQ(options.programArguments, (Words{"one", "two"}));
  EXPECT_EQ(parse({"@@Main"}).target, "@Main");
}

TEST_F(Parsing, AWildcardStandsForTheJarsOfAFolder) {
  std::string b = fileWith("lib/b.JAR", "");
  std::string a = fileWith("lib/a.jar", "");
  fileWith("lib/c.zip", "");
  std::string folder = a.substr(0, a.rfind('/'));
  EXPECT_EQ(expandClassPath("x::" + folder + "/*:/no/such/*"), "x::" + a + ":" + b + ":/no/such/*");
}

TEST_F(Parsing, ToolsThatTakeAClassPathGetItsWildcardsExpanded) {
  const std::string jar = fileWith("tool/a.jar", "");
  const Words words = {"--class-path", jar.substr(0, jar.rfind('/')) + "/*"};
  for (const char* tool : {"javac", "jmod", "jnativescan", "serialver"})
    EXPECT_EQ(parseToolOptions(tool, words).value_or(ParsedOptions{}).options.programArguments, (Words{words[0], jar}));
}

TEST(ArgumentFile, QuotesTakeEscapesAndContinuedLines) {
  EXPECT_EQ(splitArgumentFile(R"(a\b "c\td" 'e"f'g "" "#h")"), (Words{"a\\b", "c\td", "e\"fg", "", "#h"}));
  EXPECT_EQ(splitArgumentFile("\"one:\\\r\n    two\" \"open\nnext"), (Words{"one:two", "open", "next"}));
}

TEST(Help, ComesFromTheRegistry) {
  EXPECT_NE(helpText().find("  -cp, -classpath, --class-path PATH\n"), std::string::npos);
  EXPECT_NE(extraHelpText().find("  -Xint                       only interpret\n"), std::string::npos);
}

}  // namespace
}  // namespace vm::launcher
