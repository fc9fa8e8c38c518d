#include "port/control_groups.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "port/file.h"

namespace port {
namespace {

class Groups : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  void put(const std::string& path, std::string_view contents) {
    createParentDirectories(folder + path);
    ASSERT_FALSE(writeFile(folder + path, contents));
  }

  // A line of mountinfo that shows `group` at `path`.
  std::string mount(const std::string& group, const std::string& path, const std::string& system,
                    const std::string& options = "rw") {
    return "30 20 0:26 " + group + " " + folder + path + " " + options + ",nosuid shared:4 master:2 - " + system + "\n";
  }

  std::string folder = testing::TempDir() + "groupsXXXXXX";
};

TEST_F(Groups, GiveTheTightestLimitsOfTheAncestors) {
  put("/a b/pod/memory.max", "1048576\n");
  put("/a b/pod/cpu.max", "max 100000\n");
  put("/a b/pod/app/memory.max", "max\n");
  put("/a b/pod/app/cpu.max", "150000 100000\n");
  const ControlGroups groups("0::/pod/app\n",
                             mount("/", "", "tmpfs none rw") + mount("/", "/a\\040b", "cgroup2 none rw"));
  EXPECT_EQ(groups.memoryLimit(), 1048576U);
  EXPECT_EQ(groups.processorQuota(), 2U);
  EXPECT_FALSE(groups.areReadOnly());
  put("/a b/pod/cpu.max", "1000 100000\n");
  EXPECT_EQ(groups.processorQuota(), 1U);
}

TEST_F(Groups, AreFoundBelowTheGroupThatAMountShows) {
  put("/m/memory.limit_in_bytes", "9223372036854771712\n");
  put("/m/inner/memory.limit_in_bytes", "8192\n");
  put("/c/cpu.cfs_quota_us", "300000\n");
  put("/c/cpu.cfs_period_us", "100000\n");
  put("/c/inner/cpu.cfs_quota_us", "-1\n");
  put("/unified/memory.max", "4096\n");
  const std::string mounts = mount("/", "/unified", "cgroup2 none rw") + mount("/", "/s", "cgroup none rw,cpuset") +
                             mount("/docker/other", "/o", "cgroup none rw,memory") +
                             mount("/docker/id", "/m", "cgroup none rw,memory", "ro") +
                             mount("/docker/id", "/c", "cgroup none rw,cpuacct,cpu", "ro");
  const ControlGroups groups("5:cpuset:/\n4:memory:/docker/id/inner\n2:cpu,cpuacct:/docker/id/inner\n0::/\n", mounts);
  EXPECT_EQ(groups.memoryLimit(), 8192U);
  EXPECT_EQ(groups.processorQuota(), 3U);
  EXPECT_TRUE(groups.areReadOnly());

  const ControlGroups outer("4:memory:/docker/id\n", mounts);
  EXPECT_EQ(outer.memoryLimit(), std::nullopt);
  put("/m/memory.stat", "cache 1\nhierarchical_memory_limit 65536\nhierarchical_memsw_limit 1\n");
  EXPECT_EQ(outer.memoryLimit(), 65536U);
}

TEST_F(Groups, FallBackOnTheMountOrOnNothing) {
  put("/v2/memory.max", "4096\n");
  put("/elsewhere/memory.max", "1024\n");
  const std::string mounts = mount("/", "/v2", "cgroup2 none rw");
  EXPECT_EQ(ControlGroups("0::/../elsewhere\n", mounts).memoryLimit(), 4096U);
  EXPECT_EQ(ControlGroups("4:memory:/\n0::/\n", mounts).memoryLimit(), std::nullopt);
  for (const char* damaged : {"", "0::no slash", ":::\n - cgroup2\n - \n\\0"}) {
    EXPECT_EQ(ControlGroups(damaged, damaged).memoryLimit(), std::nullopt);
    EXPECT_EQ(ControlGroups(damaged, mounts).processorQuota(), std::nullopt);
  }
}

}  // namespace
}  // namespace port
