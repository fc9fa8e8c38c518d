#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>
#include <set>
#include <sstream>

#include "jit/ir/checker.h"
#include "jit/options.h"
#include "jit/passes/passes.h"
#include "jit/test/sandbox.h"
#include "jit/test/text_parser.h"
#include "jit/x64/back_end.h"
#include "options/parsing.h"
#include "port/file.h"

namespace jit {
namespace {

std::vector<std::string> directives(const std::string& text, const std::string& name) {
  std::vector<std::string> found;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("; " + name + ": ")) found.push_back(line.substr(name.size() + 4));
  }
  return found;
}

std::string textOf(const std::string& file) { return port::readFile(TEST_FOLDER "/" + file).value_or(""); }

std::vector<std::string> filesIn(const std::string& folder) {
  std::vector<std::string> files = port::listDirectory(TEST_FOLDER "/" + folder).value_or(std::vector<std::string>());
  for (std::string& file : files) file.insert(0, folder + "/");
  return files;
}

std::string stemOf(const testing::TestParamInfo<std::string>& file) {
  const size_t start = file.param.find('/') + 1;
  return file.param.substr(start, file.param.find('.') - start);
}

void expectCounts(const Graph& graph, const std::vector<std::string>& counts) {
  for (const std::string& count : counts) {
    std::string printed = printGraph(graph);
    std::string wanted = count.substr(count.find(' ') + 1);
    // `in b1: mul` looks only at that block.
    if (wanted.starts_with("in b")) {
      const size_t colon = wanted.find(':');
      printed.erase(0, printed.find('\n' + wanted.substr(3, colon - 2)) + 1);
      printed = printed.substr(0, printed.find("\nb"));
      wanted.erase(0, colon + 2);
    }
    int seen = 0;
    for (size_t at = printed.find(wanted); at != std::string::npos; at = printed.find(wanted, at + 1)) ++seen;
    EXPECT_EQ(seen, std::stoi(count)) << "of '" << wanted << "' in\n" << printed;
  }
}

void expectRuns(Graph& graph, const std::vector<std::string>& runs) {
  if (runs.empty()) return;  // the graph may have nodes that only a pass can replace
  const SandboxCode code(graph);
  ASSERT_EQ(code.fault(), "");
  for (const std::string& run : runs) {
    std::istringstream words(run);
    std::vector<int64_t> arguments;
    for (int64_t argument = 0; words >> argument;) arguments.push_back(argument);
    Sandbox::reset();
    EXPECT_EQ(code.run(arguments), run.substr(run.find("=> ") + 3)) << run;
  }
}

class IrFile : public testing::TestWithParam<std::string> {
 protected:
  // Strips are short, so that a quick run crosses several.
  void SetUp() override { ASSERT_FALSE(options::applySubOptions(values, "-Xjit", "strip=1024")); }

  options::Values values;
};

TEST_P(IrFile, PassesChangeTheGraphAndKeepItsMeaning) {
  const std::string text = textOf(GetParam());
  Graph original;
  Graph graph;
  graph.optionValues = &values;
  graph.isHot = true;
  ASSERT_EQ(parseGraph(text, original).text(), "");
  ASSERT_EQ(parseGraph(text, graph).text(), "");
  ASSERT_EQ(checkGraph(graph).text(), "");
  expectCounts(graph, directives(text, "before"));
  for (const std::string& name : directives(text, "pass")) {
    const auto pass =
        std::find_if(allPasses().begin(), allPasses().end(), [&](const Pass& each) { return each.name == name; });
    ASSERT_NE(pass, allPasses().end()) << name;
    pass->run(graph);
    ASSERT_EQ(checkGraph(graph).text(), "") << printGraph(graph);
  }
  expectCounts(graph, directives(text, "after"));
  expectRuns(original, directives(text, "run"));
  expectRuns(graph, directives(text, "run"));
}

TEST_P(IrFile, TheWholePipelineKeepsItsMeaning) {
  const std::string text = textOf(GetParam());
  Graph graph;
  graph.optionValues = &values;
  graph.isHot = true;
  ASSERT_EQ(parseGraph(text, graph).text(), "");
  for (const Pass& pass : optimizingPipeline()) {
    pass.run(graph);
    ASSERT_EQ(checkGraph(graph).text(), "") << "after " << pass.name << "\n" << printGraph(graph);
  }
  // A file that hoists guards says where the results then differ.
  const std::vector<std::string> runs = directives(text, "run after");
  expectRuns(graph, runs.empty() ? directives(text, "run") : runs);
}

TEST_P(IrFile, PrintedTextParsesToTheSameGraph) {
  Graph first;
  Graph second;
  ASSERT_EQ(parseGraph(textOf(GetParam()), first).text(), "");
  const std::string printed = printGraph(first);
  ASSERT_EQ(parseGraph(printed, second).text(), "");
  EXPECT_EQ(checkGraph(second).text(), "");
  expectRuns(second, directives(textOf(GetParam()), "run"));
}

INSTANTIATE_TEST_SUITE_P(Passes, IrFile, testing::ValuesIn(filesIn("ir")), stemOf);
INSTANTIATE_TEST_SUITE_P(PastMiscompilations, IrFile, testing::ValuesIn(filesIn("miscompiled")), stemOf);

TEST(Passes, EachHasAnIrFile) {
  std::set<std::string> tested;
  for (const std::string& file : filesIn("ir")) {
    for (const std::string& name : directives(textOf(file), "pass")) tested.insert(name);
  }
  for (const Pass& pass : allPasses()) EXPECT_TRUE(tested.contains(std::string(pass.name))) << pass.name;
}

std::string faultOf(const std::string& text) {
  Graph graph;
  const std::string error = parseGraph(text, graph).text();
  return error.empty() ? checkGraph(graph).text() : error;
}

class RejectedFile : public testing::TestWithParam<std::string> {};

TEST_P(RejectedFile, FailsTheChecker) {
  const std::string text = textOf(GetParam());
  const std::vector<std::string> wanted = directives(text, "rejected");
  ASSERT_EQ(wanted.size(), 1);
  EXPECT_TRUE(faultOf(text).ends_with(wanted[0])) << faultOf(text);
}

INSTANTIATE_TEST_SUITE_P(Checker, RejectedFile, testing::ValuesIn(filesIn("rejected")), stemOf);

TEST(Checker, NamesWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"b0:\n %a = add.i32 %b 1\n %b = param.i32\n return %a", "does not dominate"},
      {"b0:\n %a = param.i32\n %b = add.i32 %a 1L\n return %b", "wrong type of input 'b'"},
      {"b0:\n %a = param.i32\n %b = add.i32 %a\n return %b", "wrong number of inputs"},
      {"b0:\n %a = param.i64\n lock %a state 0 [ | | ]\n return 0", "wrong type of input 'object'"},
      {"b0:\n %a = param.i64\n store %a 1L access=i32 alias=any\n return 0", "wrong type of input 'value'"},
      {"b0:\n %a = param.i64\n store %a 1 access=i32 alias=any order=acquire\n return 0", "order that does not suit"},
      {"b0:\n %a = param.i64\n %b = load.i32 %a alias=any\n return %b", "what it accesses"},
      {"b0:\n %a = vector.v64 1L\n %b = neg.v64 %a\n return 0", "a scalar operation that yields a vector"},
      {"b0:\n %a = vector.v64 1L\n %b = lanes.v64 %a %a op=div lane=i32\n return 0", "that the processor can do"},
      {"b0:\n %a = vector.v64 1L\n %b = convertlanes.v64 %a from=i8 lane=i32\n return 0",
       "changes the number of lanes"},
      {"b0:\n %a = param.i32\n %b = neg.i32 %a offset=8\n return %b", "'offset=8' is no attribute of neg"},
      {"b0:\n %a = param.i32\n %b = guard.i32 ne %a 0\n return %b", "no frame state"},
      {"b0:\n %a = param.i32\n branch eq %a 0 -> b1 b2\nb1: b0\n goto -> b2\nb2: b0 b1\n return %a", "critical edge"},
      {"b0:\n %a = param.i32\n %b = div.i32 1 %a\n return %b", "may be zero"},
      {"b0:\n %a = param.ref exact=Point nonnull\n %b = load.i32 %a access=i32 alias=16\n return %b", "does not name"},
      {"b0:\n %a = param.ref\n %b = select.i32 hasclass %a @Point 1 0\n return %b", "class of what may be null"},
      {"b0:\n %a = param.ref\n %b = select.ref eq 0 0 %a %a nonnull\n return 0", "does not follow"},
      {"b0:\n return %a", "%a is never defined"},
      {"b0:\n jump", "'jump' is no operation"},
  };
  for (const auto& [text, fault] : cases) EXPECT_NE(faultOf(text).find(fault), std::string::npos) << faultOf(text);
}

int32_t leafSum(int32_t a, int32_t b) { return static_cast<int32_t>(static_cast<uint32_t>(a) + b); }

// A loop that carries more values than there are registers, permutes them, and calls out on one of two paths.
struct Juggler {
  struct Step {
    size_t target;
    size_t left;
    size_t right;
    bool isCall;
  };
  size_t count;
  std::vector<Step> steps[2];
  std::vector<size_t> permutation;

  explicit Juggler(unsigned seed) {
    std::mt19937 random(seed);
    count = 2 + random() % 30;
    for (std::vector<Step>& path : steps) {
      for (size_t left = random() % 20; left > 0; --left)
        path.push_back({random() % count, random() % count, random() % count, random() % 8 == 0});
    }
    for (size_t i = 0; i < count; ++i) permutation.push_back(i);
    std::shuffle(permutation.begin(), permutation.end(), random);
  }

  [[nodiscard]] int32_t evaluate(int iterations) const {
    std::vector<uint32_t> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = i * 7919;
    for (int round = 0; round < iterations; ++round) {
      for (const Step& step : steps[round & 1])
        values[step.target] =
            step.isCall ? values[step.left] + values[step.right] : values[step.left] - values[step.right];
      const std::vector<uint32_t> old = values;
      for (size_t i = 0; i < count; ++i) values[i] = old[permutation[i]];
    }
    uint32_t hash = 0;
    for (const uint32_t value : values) hash = hash * 31 + value;
    return static_cast<int32_t>(hash);
  }

  [[nodiscard]] std::string text(float likelihood) const {
    std::string text = "b0:\n %n = param.i32\n goto -> b1\nb1: b0 b6\n %i = phi.i32 0 %next\n";
    for (size_t i = 0; i < count; ++i) text += fmt::format(" %v{} = phi.i32 {} %j{}\n", i, i * 7919, permutation[i]);
    text += " branch lt %i %n -> b2 b3\nb2: b1 likelihood=0.9\n branch nobits %i 1 -> b4 b5\n";
    std::vector<std::string> names[2];
    for (int path = 0; path < 2; ++path) {
      for (size_t i = 0; i < count; ++i) names[path].push_back(fmt::format("%v{}", i));
      text += fmt::format("b{}: b2 likelihood={}\n", 4 + path, path == 0 ? likelihood : 1 - likelihood);
      for (const Step& step : steps[path]) {
        const std::string name = fmt::format("%t{}", text.size());
        text += fmt::format(" {} = {}.i32 {} {}", name, step.isCall ? "call" : "sub", names[path][step.left],
                            names[path][step.right]);
        text += step.isCall ? fmt::format(" kind=leaf function={}\n", reinterpret_cast<intptr_t>(leafSum)) : "\n";
        names[path][step.target] = name;
      }
      text += " goto -> b6\n";
    }
    text += "b6: b4 b5\n";
    for (size_t i = 0; i < count; ++i) text += fmt::format(" %j{} = phi.i32 {} {}\n", i, names[0][i], names[1][i]);
    text += " %next = add.i32 %i 1\n goto -> b1\nb3: b1 likelihood=0.1\n %h0 = copy.i32 0\n";
    for (size_t i = 0; i < count; ++i)
      text += fmt::format(" %m{0} = mul.i32 %h{0} 31\n %h{1} = add.i32 %m{0} %v{0}\n", i, i + 1);
    return text + fmt::format(" return %h{}\n", count);
  }
};

TEST(RegisterAllocator, KeepsEveryValueOfRandomLoops) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Juggler juggler(seed);
    Graph graph;
    const std::string text = juggler.text(seed % 3 == 0 ? 0.001F : 0.4F);
    ASSERT_EQ(parseGraph(text, graph).text(), "");
    const SandboxCode code(graph);
    ASSERT_EQ(code.fault(), "") << "seed " << seed;
    ASSERT_EQ(code.run({9}), std::to_string(juggler.evaluate(9))) << "seed " << seed;
  }
}

TEST(RegisterAllocator, CheckerSeesAValueInTheWrongPlace) {
  Graph graph;
  ASSERT_EQ(parseGraph("b0:\n %a = param.i32\n %b = neg.i32 %a\n %c = sub.i32 %a %b\n return %c", graph).text(), "");
  Allocation allocation{kX64.registers};
  layOutBlocks(graph, allocation);
  buildLifetimes(graph, allocation);
  scanLinearly(graph, allocation);
  resolveMoves(graph, allocation);
  EXPECT_EQ(checkAllocation(graph, allocation).text(), "");
  allocation.lifetimes[1]->pieces[0]->reg = allocation.lifetimes[0]->pieces[0]->reg;
  EXPECT_NE(checkAllocation(graph, allocation).text(), "");
}

TEST(Options, CombineAndNameTheirFaults) {
  options::Values values;
  ASSERT_FALSE(options::applySubOptions(values, "-Xjit", "count=3,sync,,exclude=java.util.*.get,disable=escape"));
  const Options options = optionsFrom(values);
  EXPECT_TRUE(options.sync && options.count == 3);
  EXPECT_TRUE(matchesAny(options.exclude, "java.util.HashMap.get(I)V"));
  EXPECT_FALSE(matchesAny(options.exclude, "java.util.HashMap.put(I)V"));
  for (const char* wrong : {"count=x", "count=-1", "tier=3", "sync=1", "dump=", "disable=nothing", "fast"}) {
    EXPECT_TRUE(options::applySubOptions(values, "-Xjit", wrong)) << wrong;
  }
}

}  // namespace
}  // namespace jit
