#include "vm/launcher/java_home.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "port/file.h"
#include "port/system.h"
#include "vm/known/tables/releases.h"
#include "vm/support/release_file.h"

namespace vm::launcher {
namespace {

std::string grandparentOf(const std::string& path) { return path.substr(0, path.rfind('/', path.rfind('/') - 1)); }

// Returns the real JDK behind a Java home. A home may consist of symbolic links to a JDK's files, as the home installed
// with the VM does.
std::optional<std::string> jdkBehind(const std::string& home) {
  std::optional<std::string> library = port::realPath(home + "/lib/libjava.so");
  return library ? std::optional(grandparentOf(*library)) : std::nullopt;
}

// "17, 21 or 25"
std::string supportedReleases() {
  std::string text;
  for (const Release& release : kReleases) {
    const bool isLast = &release == std::end(kReleases) - 1;
    text += fmt::format("{}{}", text.empty() ? "" : isLast ? " or " : ", ", release.number);
  }
  return text;
}

}  // namespace

OrProblem<ChosenJdk> chooseJdk(bool heedsVariable) {
  std::string ownHome = grandparentOf(port::executablePath());
  std::optional<std::string> ownJdk = jdkBehind(ownHome);
  const char* variable = port::environmentVariable("JAVA_HOME");
  bool isChosen = variable != nullptr && *variable != '\0' && (heedsVariable || !ownJdk);
  std::string home = isChosen ? variable : ownJdk ? ownHome : JDK_HOME;
  auto refuse = [&](const std::string& why) -> Problem {
    return fmt::format("{} {}\n  note: that path came from {}\n  help: set JAVA_HOME to an OpenJDK {}", home, why,
                       isChosen ? "JAVA_HOME" : "the build", supportedReleases());
  };
  const std::string version = releaseValue(home, "JAVA_VERSION");
  const Release* release = std::ranges::find(kReleases, version.substr(0, version.find_first_of(".-+")),
                                             [](const Release& each) { return std::to_string(each.number); });
  if (!version.empty() && release == std::end(kReleases))
    return refuse(
        fmt::format("is Java {}, but this VM runs on the class library of Java {}", version, supportedReleases()));
  if (!port::fileExists(home + "/lib/modules")) return refuse("is not a JDK: it has no lib/modules");
  if (version.empty()) return refuse("does not say which Java it is: it has no `release` file with a JAVA_VERSION");
  runningRelease = *release;
  std::string jdk = jdkBehind(home).value_or(home);
  return ChosenJdk{.path = jdk,
                   .javaHome = jdk == ownJdk ? ownHome
                               : isChosen    ? port::realPath(home).value_or(home)
                                             : jdk,
                   .isExecutablesOwn = !isChosen || jdk == (ownJdk ? ownJdk : jdkBehind(JDK_HOME))};
}

}  // namespace vm::launcher
