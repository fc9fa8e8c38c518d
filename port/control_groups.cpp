#include "port/control_groups.h"

#include <algorithm>
#include <charconv>

#include "port/file.h"
#include "port/text.h"

namespace port {
namespace {

bool listHas(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    if (takeUntil(list, ',') == word) return true;
  }
  return false;
}

// mountinfo writes a space, a tab, a line feed or a backslash in a path as a backslash and three octal digits.
std::string unescaped(std::string_view field) {
  constexpr size_t kDigits = 3;
  std::string path(takeUntil(field, '\\'));
  while (field.size() >= kDigits) {
    unsigned code = 0;
    std::from_chars(field.data(), field.data() + kDigits, code, 8);
    field.remove_prefix(kDigits);
    path.append(1, static_cast<char>(code)).append(takeUntil(field, '\\'));
  }
  return path;
}

struct Mount {
  std::string group;  // the one that the folder shows; empty for the root of the tree
  std::string folder;
  bool isVersion1;
  std::string_view controllers;  // among other options; version 2 lists none
  bool isReadOnly;
};

// A line is "ID PARENT DEVICE GROUP FOLDER OPTIONS [TAG...] - TYPE SOURCE CONTROLLERS".
std::vector<Mount> mountedGroups(std::string_view text) {
  constexpr std::string_view kSeparator = " - ";
  constexpr int kFieldsBeforeGroup = 3;
  std::vector<Mount> mounts;
  while (!text.empty()) {
    std::string_view line = takeUntil(text, '\n');
    const size_t separator = line.find(kSeparator);
    if (separator == line.npos) continue;
    std::string_view system = line.substr(separator + kSeparator.size());
    const std::string_view type = takeUntil(system, ' ');
    if (type != "cgroup" && type != "cgroup2") continue;
    takeUntil(system, ' ');
    for (int field = 0; field < kFieldsBeforeGroup; ++field) takeUntil(line, ' ');
    const std::string group = unescaped(takeUntil(line, ' '));
    const std::string folder = unescaped(takeUntil(line, ' '));
    // A later mount hides an earlier one in the same place.
    std::erase_if(mounts, [&](const Mount& earlier) { return earlier.folder == folder; });
    mounts.push_back(
        {group == "/" ? "" : group, folder, type == "cgroup", system, listHas(takeUntil(line, ' '), "ro")});
  }
  return mounts;
}

// A line is "NUMBER:CONTROLLERS:GROUP", where version 2 lists no controllers.
std::optional<std::string_view> ownGroup(std::string_view membership, std::string_view controller) {
  while (!membership.empty()) {
    std::string_view line = takeUntil(membership, '\n');
    takeUntil(line, ':');
    const std::string_view controllers = takeUntil(line, ':');
    if (controller.empty() ? controllers.empty() : listHas(controllers, controller)) return line == "/" ? "" : line;
  }
  return std::nullopt;
}

// The path from the mount's folder to a group. A group outside the process's namespace has a name that starts with /..
std::optional<std::string_view> pathTo(std::string_view group, const Mount& mount) {
  if (!group.starts_with(mount.group)) return std::nullopt;
  group.remove_prefix(mount.group.size());
  const bool isBelow = group.empty() || (group.starts_with('/') && group != "/.." && !group.starts_with("/../"));
  return isBelow ? std::optional(group) : std::nullopt;
}

// Chooses the mount that shows most ancestors of the process's group. If none shows that group, the process has been
// moved or its names are those of another namespace, and the best guess is the group of the mount itself.
ControlGroups::Controller findController(std::string_view name, std::string_view membership,
                                         const std::vector<Mount>& mounts) {
  const bool isVersion1 = ownGroup(membership, name).has_value();
  const std::optional<std::string_view> group = ownGroup(membership, isVersion1 ? name : "");
  const Mount* best = nullptr;
  std::optional<std::string_view> bestPath;
  for (const Mount& mount : mounts) {
    if (!group || mount.isVersion1 != isVersion1 || (isVersion1 && !listHas(mount.controllers, name))) continue;
    const std::optional<std::string_view> path = pathTo(*group, mount);
    if (best != nullptr && (!path || (bestPath && path->size() <= bestPath->size()))) continue;
    best = &mount;
    bestPath = path;
  }
  if (best == nullptr) return {};
  ControlGroups::Controller controller{{}, isVersion1, best->isReadOnly};
  for (std::string_view path = bestPath.value_or(""); !path.empty(); path = path.substr(0, path.rfind('/')))
    controller.folders.push_back(best->folder + std::string(path));
  controller.folders.push_back(best->folder);
  return controller;
}

// No limit is written as "max", as "-1", or as nearly the largest signed number.
std::optional<uint64_t> takeLimit(std::string_view& text) {
  constexpr uint64_t kUnlimited = uint64_t{1} << 62;
  const std::optional<uint64_t> number = takeNumber(text);
  return number && *number > 0 && *number < kUnlimited ? number : std::nullopt;
}

// Reads the number that follows `key`, or the first of the file.
std::optional<uint64_t> readLimit(const std::string& path, std::string_view key = "") {
  const std::string contents = readFile(path).value_or("");
  const size_t start = contents.find(key);
  if (start == contents.npos) return std::nullopt;
  std::string_view text = std::string_view(contents).substr(start + key.size());
  return takeLimit(text);
}

// A group may run for `quota` microseconds in each `period`.
std::optional<unsigned> readQuota(const std::string& folder, bool isVersion1) {
  const std::string contents = readFile(folder + (isVersion1 ? "/cpu.cfs_quota_us" : "/cpu.max")).value_or("");
  std::string_view text = contents;
  const std::optional<uint64_t> quota = takeLimit(text);
  if (!quota) return std::nullopt;
  const std::optional<uint64_t> period = isVersion1 ? readLimit(folder + "/cpu.cfs_period_us") : takeLimit(text);
  if (!period) return std::nullopt;
  return std::min<uint64_t>((*quota + *period - 1) / *period, INT32_MAX);
}

template <typename T>
void tighten(std::optional<T>& limit, std::optional<T> other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

}  // namespace

ControlGroups::ControlGroups(std::string_view membership, std::string_view mounts) {
  const std::vector<Mount> mounted = mountedGroups(mounts);
  memory_ = findController("memory", membership, mounted);
  cpu_ = findController("cpu", membership, mounted);
}

std::optional<uint64_t> ControlGroups::memoryLimit() const {
  std::optional<uint64_t> limit;
  for (const std::string& folder : memory_.folders)
    tighten(limit, readLimit(folder + (memory_.isVersion1 ? "/memory.limit_in_bytes" : "/memory.max")));
  // Version 1 also gives the limit of the ancestors that are not mounted. That file is slow to read, so it is skipped
  // for the true root, which alone has a release_agent.
  if (memory_.isVersion1 && !fileExists(memory_.folders.back() + "/release_agent"))
    tighten(limit, readLimit(memory_.folders.back() + "/memory.stat", "hierarchical_memory_limit "));
  return limit;
}

std::optional<unsigned> ControlGroups::processorQuota() const {
  std::optional<unsigned> quota;
  for (const std::string& folder : cpu_.folders) tighten(quota, readQuota(folder, cpu_.isVersion1));
  return quota;
}

}  // namespace port
