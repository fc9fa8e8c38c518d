#include "vm/launcher/sharing.h"

#include <fmt/core.h>

#include "hooks/channel.h"
#include "hooks/event_types.h"
#include "port/file.h"
#include "port/image_file.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/runtime/announcements.h"
#include "vm/snapshot/snapshot.h"

namespace vm::launcher {
namespace {

// However many VMs start, and even if making one fails every time, there is one attempt in this long.
constexpr int64_t kRebuildInterval = 60 * port::kNanosPerSecond;

Problem optionThatNeedsColdBoot(const Options& options) {
  if (!options.bootPaths.appended.empty() || !options.bootPaths.patches.empty())
    return "the boot class path is changed";
  if (options.settings.verification == Verification::All) return "the JDK's classes are to be verified";
  if (options.process.logsClasses) return "class loading is to be logged";
  if (!options.agents.empty()) return "an agent is to see every class";
  if (watchesMethods()) return "calls are to be traced";
  for (const hooks::EventType& type : hooks::eventTypes()) {
    if (type.topic == std::string_view("class") && type.channel->isHooked()) return "classes are to be traced";
  }
  bool assertsInJdk = options.process.assertions.inSystem;
  for (const AssertionRule& rule : options.process.assertions.rules) {
    std::string_view top = std::string_view(rule.name).substr(0, rule.name.find('.'));
    assertsInJdk |= top == "java" || top == "jdk" || top == "sun";
  }
  return assertsInJdk ? "assertions are chosen for the JDK's classes" : Problem();
}

// One for each pair of VM and JDK, so that an update replaces it. Empty if the user has no cache folder.
std::string cachedSnapshotPath(const std::string& javaHome) {
  const char* cache = port::environmentVariable("XDG_CACHE_HOME");
  const char* home = port::environmentVariable("HOME");
  std::string folder = cache != nullptr && *cache == '/' ? cache
                       : home != nullptr && *home == '/' ? std::string(home) + "/.cache"
                                                         : "";
  if (folder.empty()) return folder;
  return fmt::format("{}/vitrine/{:016x}.snapshot", folder,
                     std::hash<std::string>()(port::executablePath() + '\n' + javaHome));
}

void rebuildInBackground(const std::string& path, const std::string& javaHome) {
  std::string marker = path + ".attempt";
  std::optional<port::FileStatus> last = port::fileStatus(marker);
  if (last && std::abs(port::wallClockNanos() - last->modifiedNanos) < kRebuildInterval) return;
  if (!port::createParentDirectories(path) || !port::writeFile(marker, "")) return;
  std::string program = port::executablePath();
  std::string option = "-Xshare:dump=" + path;
  std::string jdk = "JAVA_HOME=" + javaHome;
  const char* arguments[] = {program.c_str(), option.c_str(), nullptr};
  const char* environment[] = {jdk.c_str(), nullptr};
  port::spawnDetached(arguments, environment);
}

}  // namespace

std::string installedSnapshotPath() { return port::executablePath() + ".snapshot"; }

Problem restoreFromSnapshot(const Options& options) {
  if (Problem reason = optionThatNeedsColdBoot(options)) return reason;
  const std::string& javaHome = options.bootPaths.javaHome;
  auto restore = [&](const std::string& path) { return restoreSnapshot(javaHome, options.process.properties, path); };
  RestoreOutcome installed = restore(installedSnapshotPath());
  std::string cachedPath = installed.isFileAtFault ? cachedSnapshotPath(javaHome) : "";
  if (cachedPath.empty()) return installed.problem;
  RestoreOutcome cached = restore(cachedPath);
  if (!cached.isFileAtFault) return cached.problem;
  rebuildInBackground(cachedPath, javaHome);
  return installed.problem.text() + "; " + cached.problem.text();
}

}  // namespace vm::launcher
