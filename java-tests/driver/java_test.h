// One Java file as a regression test. docs/testing.md describes the header comments.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace java_tests {

using Words = std::vector<std::string>;

struct JavaTest {
  std::string name;  // of the class, which is in the default package
  std::string area;  // the folder
  Words options;
  Words arguments;
  Words modes;  // empty for all
  int exitStatus = 0;
  int timeoutSeconds = 120;
  std::string output;  // empty when the program checks itself
  Words errorFragments;
  std::string whyUnsanitized;  // if it cannot run in a build with sanitizers
};

struct Outcome {
  int exitStatus;
  std::string output;
  std::string errors;
};

Words splitWords(const std::string& text);
std::vector<JavaTest> findTests(const std::filesystem::path& root);

// Runs `command` in `folder`, which is emptied first.
Outcome runCommand(const Words& command, const std::filesystem::path& folder);

}  // namespace java_tests
