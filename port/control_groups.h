// Control groups, through which a container limits a process. Version 1 has a tree of folders for each controller, such
// as `memory`, and version 2 has one tree for all. A machine may use both. A group's limit also binds the groups below
// it, so the limit of a process is the tightest on the way from its own group up to the root.
//
// A cpuset needs no reading here, because the kernel already applies it to each thread's affinity.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace port {

class ControlGroups {
 public:
  // Takes the texts of /proc/self/cgroup and /proc/self/mountinfo.
  ControlGroups(std::string_view membership, std::string_view mounts);

  // Each call reads the limits anew.
  [[nodiscard]] std::optional<uint64_t> memoryLimit() const;
  [[nodiscard]] std::optional<unsigned> processorQuota() const;  // rounded up

  // Container engines mount the groups so, whether or not they set a limit.
  [[nodiscard]] bool areReadOnly() const { return memory_.isReadOnly && cpu_.isReadOnly; }

  struct Controller {
    std::vector<std::string> folders;  // of the process's own group, and then of each ancestor that is mounted
    bool isVersion1 = false;
    bool isReadOnly = false;
  };

 private:
  Controller memory_;
  Controller cpu_;
};

}  // namespace port
