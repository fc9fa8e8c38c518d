#include "vm/launcher/sharing.h"

#include <fmt/core.h>

#include "gc/alignment.h"
#include "hooks/channel.h"
#include "hooks/event_types.h"
#include "port/file.h"
#include "port/image_file.h"
#include "port/private_folder.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/agent/agents.h"
#include "vm/jvmti/life_cycle.h"
#include "vm/logging/logging.h"
#include "vm/model/vm.h"
#include "vm/runtime/execution_events.h"
#include "vm/snapshot/snapshot.h"

namespace vm::launcher {
namespace {

// The least time between attempts to rebuild the snapshot. It limits the cost when many VMs start together, or when
// every attempt fails.
constexpr int64_t kRebuildInterval = 60 * port::kNanosPerSecond;

// A snapshot's classes are already loaded and linked, so it cannot serve an option that changes or observes those
// steps.
Problem optionThatNeedsColdBoot(const Options& options, const options::Values& values) {
  if (!options.bootPaths.appended.empty() || !options.bootPaths.patches.empty())
    return "the boot class path is changed";
  if (theVm.settings.verification == Verification::All) return "the JDK's classes are to be verified";
  if (theVm.settings.contendedPadding() != Settings().contendedPadding())
    return "the padding of @Contended fields is changed";
  if (!theVm.settings.runsFinalizers) return "finalisation is disabled";
  if (logging::isOn("class,load") || logging::isOn("module,load")) return "loading is to be logged";
  if (agent::isAnyRequested(values) || jvmti::wantsWholeBoot()) return "an agent is to see every class";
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

OrProblem<std::string> cacheFolderPath() {
  const char* cache = port::environmentVariable("XDG_CACHE_HOME");
  const char* home = port::environmentVariable("HOME");
  if (cache != nullptr && *cache == '/') return std::string(cache) + "/vitrine";
  if (home != nullptr && *home == '/') return std::string(home) + "/.cache/vitrine";
  return Problem("there is no cache folder, because neither XDG_CACHE_HOME nor HOME is an absolute path");
}

// The name depends only on the paths of the VM and the JDK, and on the alignment of objects. After the VM or the JDK is
// updated in place, the new snapshot therefore replaces the stale file.
std::string cachedSnapshotName(const std::string& javaHome, size_t alignment) {
  return fmt::format("{:016x}{}.snapshot", std::hash<std::string>()(port::executablePath() + '\n' + javaHome),
                     alignment > gc::kNarrowAlignment ? fmt::format("-{}", alignment) : "");
}

// The marker's time is that of the last attempt. An attempt from before the VM was rebuilt does not count.
bool isAttemptDue(const port::PrivateFolder& cache, const std::string& marker) {
  const std::optional<int64_t> last = cache.modifiedNanos(marker);
  const int64_t now = port::wallClockNanos();
  if (!last || std::abs(now - *last) >= kRebuildInterval) return true;
  const int64_t built = port::fileStatus(port::executablePath()).value_or(port::FileStatus{}).modifiedNanos;
  return *last < built && built <= now;
}

// Has another process make the snapshot. That process's failure is reported only if this one waits for it.
Problem rebuild(const std::string& path, const std::string& javaHome, bool waits) {
  std::string program = port::executablePath();
  std::string option = "-Xshare:dump=" + path;
  std::string alignment = fmt::format("-XX:ObjectAlignmentInBytes={}", gc::objectAlignment);
  std::string jdk = "JAVA_HOME=" + javaHome;
  const char* arguments[] = {program.c_str(), option.c_str(), alignment.c_str(), nullptr};
  // The JDK decodes its own path in the locale's encoding, and the default locale has only ASCII.
  const char* environment[] = {jdk.c_str(), "LC_ALL=C.UTF-8", nullptr};
  if (waits) return port::runToEnd(arguments, environment);
  port::spawnDetached(arguments, environment);
  return {};
}

std::string snapshotBeside(const std::string& executable) { return executable + ".snapshot"; }

// The snapshots that a build or an install has made. If JAVA_HOME is a home of links, its `java` may be another copy of
// this executable, with a snapshot for that home's JDK. They are all for the narrow alignment.
std::vector<std::string> installedSnapshots(const Options& options) {
  if (!gc::isNarrow()) return {};
  std::vector<std::string> paths = {snapshotBeside(port::executablePath())};
  if (options.javaHome == options.bootPaths.javaHome) return paths;
  const std::optional<std::string> java = port::realPath(options.javaHome + "/bin/java");
  if (java && snapshotBeside(*java) != paths.front()) paths.insert(paths.begin(), snapshotBeside(*java));
  return paths;
}

Problem restoreFromCache(const Options& options) {
  const std::string& javaHome = options.bootPaths.javaHome;
  const OrProblem<std::string> folder = cacheFolderPath();
  if (folder.failed()) return folder.problem();
  const OrProblem<port::PrivateFolder> cache = port::PrivateFolder::open(*folder);
  if (cache.failed()) return fmt::format("{}: {}", *folder, cache.problem().text());
  const std::string name = cachedSnapshotName(javaHome, gc::objectAlignment);
  const std::string path = *folder + "/" + name;
  auto restore = [&] { return restoreSnapshot(javaHome, options.process.properties, cache->openImage(name), path); };
  const RestoreOutcome cached = restore();
  if (!cached.isFileAtFault) return cached.problem;

  // A run that must have a snapshot waits for one. Any other boots cold, which is quicker than making one.
  const bool waits = options.sharing == Sharing::Required;
  const std::string marker = name + ".attempt";
  if (!waits && !isAttemptDue(*cache, marker)) return cached.problem;
  if (!cache->touch(marker)) {
    const std::string cause = port::lastErrorText();
    return fmt::format("cannot write {}/{}: {}", *folder, marker, cause);
  }
  if (Problem failure = rebuild(path, javaHome, waits))
    return fmt::format("{}; making a new one failed:\n{}", cached.problem.text(), failure.text());
  return waits ? restore().problem : cached.problem;
}

}  // namespace

OrProblem<std::string> defaultSnapshotPath(const ChosenJdk& jdk, size_t alignment) {
  if (jdk.isExecutablesOwn && alignment <= gc::kNarrowAlignment) return snapshotBeside(port::executablePath());
  const OrProblem<std::string> folder = cacheFolderPath();
  if (folder.failed()) return folder.problem();
  if (Problem problem = port::PrivateFolder::open(*folder).problem())
    return Problem(fmt::format("{}: {}", *folder, problem.text()));
  return *folder + "/" + cachedSnapshotName(jdk.path, std::min(alignment, gc::kWidestAlignment));
}

Problem restoreFromSnapshot(const Options& options, const options::Values& values) {
  if (Problem reason = optionThatNeedsColdBoot(options, values)) return reason;
  std::string faults;
  for (const std::string& path : installedSnapshots(options)) {
    const RestoreOutcome installed =
        restoreSnapshot(options.bootPaths.javaHome, options.process.properties, port::ImageFile::open(path), path);
    if (!installed.isFileAtFault) return installed.problem;
    faults += installed.problem.text() + "; ";
  }
  const Problem cached = restoreFromCache(options);
  return cached ? faults + cached.text() : Problem();
}

}  // namespace vm::launcher
