// Registers one Catch2 case per Java file and execution mode, tagged [mode-NAME], [folder] and [ClassName].
// The tests are compiled by, and run on, the JDK in JAVA_HOME, or else the one that the VM was built with.
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#include <unistd.h>

#include <catch2/catch.hpp>
#include <iostream>
#include <set>

#include "java-tests/driver/java_test.h"

namespace java_tests {
namespace {

struct Mode {
  const char* name;
  const char* options;
  bool isExtra = false;  // only the tests that ask for it run in this mode
};

constexpr Mode kModes[] = {
    {"default", "-Xjit:verify"},
    {"int", "-Xint"},
    {"jit", "-Xjit:count=1,hot=300,sync,verify"},
    {"gc", "-Xjit:verify -Xgc:stress=5000 -Xcheck:gc"},
    {"wide", "-XX:ObjectAlignmentInBytes=32 -Xjit:count=5,sync,verify -Xgc:stress=20000 -Xcheck:gc:abort", true},
    {"concurrent", "-Xjit:verify -Xgc:stressConcurrent -Xcheck:gc:abort", true},
};

#ifdef VM_SANITIZED
constexpr bool kIsSanitized = true;
#else
constexpr bool kIsSanitized = false;
#endif
constexpr int kSlowness = kIsSanitized ? 10 : 1;

std::string variableOr(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

const std::string kJdk = variableOr("JAVA_HOME", JDK_HOME);
const int kRelease = releaseOfJdk(kJdk);
const std::string kChosenVm = variableOr("VM", BUILD_ROOT "/vm/vm");
const bool kIsJdksOwnVm = kChosenVm == "java";
const std::string kVm = kIsJdksOwnVm ? kJdk + "/bin/java" : kChosenVm;

const std::string kRoot = SOURCE_ROOT;
const std::string kSources = kRoot + "/java-tests";
const std::string kBuild = BUILD_ROOT "/java-tests";
// Each release has its own folders, so that suites on different JDKs can run side by side.
const std::string kClasses = kBuild + "/classes-" + std::to_string(kRelease);
const std::string kRuns = kBuild + "/runs-" + std::to_string(kRelease);
const std::string kCache = kBuild + "/cache-" + std::to_string(kRelease);

const std::vector<JavaTest> kTests = findTests(kSources, kRelease);

class JavaCase : public Catch::ITestInvoker {
 public:
  JavaCase(const JavaTest& test, const Mode& mode) : test_(test), mode_(mode) {}

  void invoke() const override {
    Words words = command();
    Outcome outcome = runCommand(words, kRuns + "/" + test_.name + "." + mode_.name);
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
         {kIsJdksOwnVm ? Words{} : splitWords(mode_.options),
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

Words compileCommand() {
  std::set<std::string> options;
  for (const JavaTest& test : kTests) options.insert(test.javacOptions.begin(), test.javacOptions.end());
  Words words = {kSources + "/compile", kJdk, std::to_string(kRelease), kClasses};
  words.insert(words.end(), options.begin(), options.end());
  for (const JavaTest& test : kTests) words.push_back(test.file);
  return words;
}

// Compiles the tests and makes the JDK's snapshot before the first case runs.
class Preparer : public Catch::TestEventListenerBase {
 public:
  using TestEventListenerBase::TestEventListenerBase;
  void testRunStarting(const Catch::TestRunInfo&) override {
    if (kRelease == 0) throw std::runtime_error(kJdk + " is not a JDK");
    std::string folder = kRuns + "/prepare." + std::to_string(getpid());
    Outcome javac = runCommand(compileCommand(), folder);
    if (javac.exitStatus != 0) throw std::runtime_error(javac.errors);

    // Every VM that a test starts inherits this, and so leaves the user's own cache alone.
    setenv("XDG_CACHE_HOME", kCache.c_str(), 1);
    if (kIsJdksOwnVm) return;
    // Without a snapshot the VM boots cold. The tests still mean something then, and help to find out why.
    Outcome snapshot = runCommand({kSources + "/make-snapshot", kVm}, folder);
    if (snapshot.exitStatus != 0) stream << "The tests run without a snapshot: " << snapshot.errors << '\n';
  }
};
CATCH_REGISTER_LISTENER(Preparer)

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

bool runsIn(const JavaTest& test, const Mode& mode) {
  if (mode.isExtra) return std::ranges::count(test.extraModes, mode.name) != 0;
  return test.modes.empty() || std::ranges::count(test.modes, mode.name) != 0;
}

bool registerCases() {
  for (const JavaTest& test : kTests) {
    if (!test.isRunnable()) continue;
    if (kIsSanitized && !test.whyUnsanitized.empty()) {
      std::cout << "[  SKIPPED ] " << test.area << '/' << test.name << ": " << test.whyUnsanitized << '\n';
      continue;
    }
    for (const Mode& mode : kModes) {
      if (!runsIn(test, mode)) continue;
      std::string name = test.area + "/" + test.name + " " + mode.name;
      std::string tags = std::string("[mode-") + mode.name + "][" + test.area + "][" + test.name + "]";
      if (test.isSlowOnOtherJdks) tags += "[other-jdks-slow]";
      Catch::AutoReg registration(new JavaCase(test, mode), CATCH_INTERNAL_LINEINFO, "", {name, tags});
    }
  }
  return true;
}
const bool kAreRegistered = registerCases();  // before Catch2's own main

}  // namespace
}  // namespace java_tests
