// Registers one Catch2 case per Java file and execution mode, tagged [mode-NAME], [folder] and [ClassName].
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#include <unistd.h>

#include <catch2/catch.hpp>
#include <iostream>

#include "java-tests/driver/java_test.h"

namespace java_tests {
namespace {

struct Mode {
  const char* name;
  const char* options;
};

constexpr Mode kModes[] = {
    {"default", "-Xjit:verify"},
    {"int", "-Xint"},
    {"jit", "-Xjit:count=1,sync,verify"},
    {"gc", "-Xjit:verify -Xgc:stress=5000 -Xcheck:gc"},
};

#ifdef VM_SANITIZED
constexpr bool kIsSanitized = true;
#else
constexpr bool kIsSanitized = false;
#endif
constexpr int kSlowness = kIsSanitized ? 10 : 1;

const std::string kRoot = SOURCE_ROOT;
const std::string kSources = kRoot + "/java-tests";
const std::string kBuild = BUILD_ROOT "/java-tests";
const std::string kClasses = kBuild + "/classes";
const std::string kVm = std::getenv("VM") != nullptr ? std::getenv("VM") : BUILD_ROOT "/vm/vm";

class JavaCase : public Catch::ITestInvoker {
 public:
  JavaCase(const JavaTest& test, const Mode& mode) : test_(test), mode_(mode) {}

  void invoke() const override {
    Words words = command();
    Outcome outcome = runCommand(words, kBuild + "/runs/" + test_.name + "." + mode_.name);
    std::string line;
    for (const std::string& word : words) line += word + ' ';
    INFO(line << "\n--- standard output\n" << outcome.output << "--- standard error\n" << outcome.errors);
    CHECK(outcome.exitStatus == test_.exitStatus);
    if (!test_.output.empty()) CHECK(outcome.output == test_.output);
    for (const std::string& fragment : test_.errorFragments) CHECK_THAT(outcome.errors, Catch::Contains(fragment));
  }

 private:
  Words command() const {
    // SIGQUIT makes a test that hangs print its threads before it is killed.
    Words words = {"timeout", "--signal=QUIT", "--kill-after=2", std::to_string(test_.timeoutSeconds * kSlowness), kVm};
    for (const Words& part :
         {kVm == "java" ? Words{} : splitWords(mode_.options),
          {"-ea", "-Dtest.vm=" + kVm, "-Dtest.source=" + kRoot, "-Djava.library.path=" + kBuild, "-cp", kClasses},
          test_.options,
          {test_.name},
          test_.arguments}) {
      words.insert(words.end(), part.begin(), part.end());
    }
    return words;
  }

  JavaTest test_;
  Mode mode_;
};

class TestCompiler : public Catch::TestEventListenerBase {
 public:
  using TestEventListenerBase::TestEventListenerBase;
  void testRunStarting(const Catch::TestRunInfo&) override {
    std::string folder = kBuild + "/runs/javac." + std::to_string(getpid());
    Outcome javac = runCommand({kSources + "/compile", JDK_HOME, kClasses}, folder);
    if (javac.exitStatus != 0) throw std::runtime_error(javac.errors);
  }
};
CATCH_REGISTER_LISTENER(TestCompiler)

// Prints each verdict as GoogleTest does, so that tools/test counts both kinds of case alike.
class VerdictPrinter : public Catch::TestEventListenerBase {
 public:
  using TestEventListenerBase::TestEventListenerBase;
  void testCaseStarting(const Catch::TestCaseInfo&) override { timer_.start(); }
  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    stream << (stats.totals.assertions.allOk() ? "[       OK ] " : "[  FAILED  ] ") << stats.testInfo.name << " ("
           << timer_.getElapsedMilliseconds() << " ms)" << std::endl;
  }

 private:
  Catch::Timer timer_;
};
CATCH_REGISTER_LISTENER(VerdictPrinter)

bool registerCases() {
  for (const JavaTest& test : findTests(kSources)) {
    if (kIsSanitized && !test.whyUnsanitized.empty()) {
      std::cout << "[  SKIPPED ] " << test.area << '/' << test.name << ": " << test.whyUnsanitized << '\n';
      continue;
    }
    for (const Mode& mode : kModes) {
      if (!test.modes.empty() && std::ranges::count(test.modes, mode.name) == 0) continue;
      std::string name = test.area + "/" + test.name + " " + mode.name;
      std::string tags = std::string("[mode-") + mode.name + "][" + test.area + "][" + test.name + "]";
      Catch::AutoReg registration(new JavaCase(test, mode), CATCH_INTERNAL_LINEINFO, "", {name, tags});
    }
  }
  return true;
}
const bool kAreRegistered = registerCases();  // before Catch2's own main

}  // namespace
}  // namespace java_tests
