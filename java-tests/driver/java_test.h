// One Java file as a regression test. docs/testing.md describes the header comments.
#pragma once

#include <climits>
#include <filesystem>
#include <string>
#include <vector>

namespace java_tests {

using Words = std::vector<std::string>;

struct JavaTest {
  std::string name;  // of the class, which is in the default package
  std::string area;  // the folder
  std::filesystem::path file;
  int firstRelease = 0;  // of the JDK
  int lastRelease = INT_MAX;
  bool isSlowOnOtherJdks = false;  // it takes long, and depends little on the JDK's release
  Words javacOptions;
  Words options;
  Words arguments;
  Words modes;  // empty for all but the extra ones
  Words extraModes;
  int exitStatus = 0;
  int timeoutSeconds = 120;
  std::string output;  // empty when the program checks itself
  Words errorFragments;
  std::string whyUnsanitized;  // if it cannot run in a build with sanitizers

  // A file in support/ has header comments too, but is only compiled.
  [[nodiscard]] bool isRunnable() const { return area != "support"; }
};

struct Outcome {
  int exitStatus;
  std::string output;
  std::string errors;
};

Words splitWords(const std::string& text);

// The feature release of the JDK in `home`, such as 21, or 0 if that is not a JDK.
int releaseOfJdk(const std::filesystem::path& home);

// The files that suit a release of the JDK.
std::vector<JavaTest> findTests(const std::filesystem::path& root, int release);

// Runs `command` in `folder`, which is emptied first.
Outcome runCommand(const Words& command, const std::filesystem::path& folder);

}  // namespace java_tests
