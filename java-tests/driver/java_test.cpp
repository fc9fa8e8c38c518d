#include "java-tests/driver/java_test.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

namespace java_tests {
namespace {

namespace fs = std::filesystem;

void applyHeader(JavaTest& test, const std::string& key, const std::string& value) {
  if (key == "options") {
    std::ranges::copy(splitWords(value), std::back_inserter(test.options));
  } else if (key == "javac") {
    std::ranges::copy(splitWords(value), std::back_inserter(test.javacOptions));
  } else if (key == "since") {
    test.firstRelease = std::stoi(value);
  } else if (key == "until") {
    test.lastRelease = std::stoi(value);
  } else if (key == "other-jdks") {
    test.isSlowOnOtherJdks = value == "slow";
  } else if (key == "args") {
    test.arguments = splitWords(value);
  } else if (key == "modes") {
    test.modes = splitWords(value);
  } else if (key == "extra-modes") {
    test.extraModes = splitWords(value);
  } else if (key == "exit") {
    test.exitStatus = std::stoi(value);
  } else if (key == "timeout") {
    test.timeoutSeconds = std::stoi(value);
  } else if (key == "unsanitized") {
    test.whyUnsanitized = value;
  } else if (key == "stdout") {
    test.output += value + '\n';
  } else if (key == "stderr") {
    test.errorFragments.push_back(value);
  }
}

JavaTest readTest(const fs::path& file) {
  JavaTest test{.name = file.stem(), .area = file.parent_path().filename(), .file = file};
  std::ifstream source(file);
  for (std::string line; std::getline(source, line);) {
    if (line.ends_with('\r')) line.pop_back();
    size_t colon = line.find(':');
    if (!line.starts_with("// ") || colon == std::string::npos) continue;
    applyHeader(test, line.substr(3, colon - 3), line.substr(std::min(colon + 2, line.size())));
  }
  return test;
}

std::string contentsOf(const fs::path& file) {
  std::ifstream stream(file);
  return {std::istreambuf_iterator<char>(stream), {}};
}

}  // namespace

Words splitWords(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

int releaseOfJdk(const fs::path& home) {
  const std::string key = "JAVA_VERSION=\"";
  std::ifstream description(home / "release");
  for (std::string line; std::getline(description, line);) {
    if (line.starts_with(key)) return std::stoi(line.substr(key.size()));
  }
  return 0;
}

std::vector<JavaTest> findTests(const fs::path& root, int release) {
  std::vector<JavaTest> tests;
  for (const fs::path& file : fs::recursive_directory_iterator(root)) {
    fs::path area = *file.lexically_relative(root).begin();
    if (file.extension() != ".java" || area == "benchmarks") continue;
    JavaTest test = readTest(file);
    if (test.firstRelease <= release && release <= test.lastRelease) tests.push_back(std::move(test));
  }
  std::ranges::sort(tests, {}, &JavaTest::name);
  return tests;
}

Outcome runCommand(const Words& command, const fs::path& folder) {
  fs::remove_all(folder);
  fs::create_directories(folder);
  std::string outputFile = folder.string() + ".out";
  std::string errorFile = folder.string() + ".err";

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, outputFile.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errorFile.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  pid_t child = 0;
  int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contentsOf(outputFile),
          contentsOf(errorFile)};
}

}  // namespace java_tests
