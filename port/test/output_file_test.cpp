// What each use of a new file does to whatever has its name.
#include "port/output_file.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "port/file.h"
#include "port/private_folder.h"

namespace port {
namespace {

namespace fs = std::filesystem;
using enum FileUse;

class NewFiles : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }
  [[nodiscard]] std::string textOf(const std::string& name) const { return readFile(path(name)).value_or("absent"); }
  [[nodiscard]] bool write(const std::string& name, FileUse use, std::string_view text) const {
    const std::optional<OutputFile> file = OutputFile::create(path(name), use);
    return file && file->write(text);
  }

 private:
  std::string folder_ = testing::TempDir() + "vitrine-files-XXXXXX";
};

TEST_F(NewFiles, ADumpIsNewAndPrivate) {
  EXPECT_TRUE(write("dump", Dump, "first"));
  EXPECT_EQ(fs::status(path("dump")).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_FALSE(write("dump", Dump, "second"));
  EXPECT_EQ(textOf("dump"), "first");
  fs::create_symlink(path("elsewhere"), path("dangling"));
  EXPECT_FALSE(write("dangling", Dump, "secret"));
}

TEST_F(NewFiles, FiveEarlierLogsAreKept) {
  for (int run = 0; run < 7; ++run) {
    ASSERT_TRUE(write("log", Log, std::to_string(run)));
    fs::last_write_time(path("log"), fs::file_time_type::clock::now() + std::chrono::seconds(run));
  }
  EXPECT_EQ(textOf("log") + textOf("log.0") + textOf("log.1") + textOf("log.4") + textOf("log.5"), "6514absent");
}

TEST_F(NewFiles, AResultReplacesOnlyItsOwnName) {
  ASSERT_TRUE(write("result", Result, "the first") && write("result", Result, "second"));
  fs::create_hard_link(path("result"), path("backup"));
  ASSERT_TRUE(write("result", Result, "third"));
  EXPECT_EQ(textOf("backup") + textOf("result"), "secondthird");
}

TEST_F(NewFiles, TheTargetOfALinkIsNeverChanged) {
  ASSERT_TRUE(write("precious", Result, "kept"));
  fs::create_symlink(path("precious"), path("link"));
  for (const FileUse use : {Dump, Result, Scratch}) EXPECT_FALSE(write("link", use, "new"));
  EXPECT_FALSE(replaceFile(path("link"), "new"));
  EXPECT_TRUE(write("link", Log, "new"));
  EXPECT_TRUE(fs::is_symlink(path("link.0")));
  EXPECT_EQ(textOf("precious"), "kept");
}

TEST_F(NewFiles, AFifoStaysAndCarriesOnlyLogsAndResults) {
  ASSERT_EQ(mkfifo(path("fifo").c_str(), 0600), 0);
  const int reader = open(path("fifo").c_str(), O_RDONLY | O_NONBLOCK);
  for (const FileUse use : {Dump, Scratch}) EXPECT_FALSE(write("fifo", use, "no"));
  EXPECT_FALSE(replaceFile(path("fifo"), "no"));
  for (const FileUse use : {Log, Result}) EXPECT_TRUE(write("fifo", use, "yes"));
  std::string received(10, 0);
  received.resize(read(reader, received.data(), received.size()));
  close(reader);
  EXPECT_EQ(received, "yesyes");
  EXPECT_TRUE(fs::is_fifo(path("fifo")));
}

TEST_F(NewFiles, ADescriptorsFileIsAppendedTo) {
  ASSERT_TRUE(write("redirected", Result, "one"));
  const int descriptor = open(path("redirected").c_str(), O_WRONLY);
  const std::optional<OutputFile> log = OutputFile::create("/dev/fd/" + std::to_string(descriptor), Log);
  close(descriptor);
  EXPECT_TRUE(log && log->write("two"));
  EXPECT_EQ(textOf("redirected"), "onetwo");
}

TEST_F(NewFiles, APrivateFolderIsItsOwnersAlone) {
  const OrProblem<PrivateFolder> cache = PrivateFolder::open(path("a/cache"));
  ASSERT_EQ(cache.problem().text(), "");
  for (const char* name : {"a", "a/cache"}) EXPECT_EQ(fs::status(path(name)).permissions(), fs::perms::owner_all);

  ASSERT_TRUE(write("precious", Result, "kept"));
  fs::create_symlink(path("precious"), path("a/cache/link"));
  EXPECT_TRUE(cache->openImage("link").failed());
  EXPECT_TRUE(cache->touch("link"));
  EXPECT_EQ(textOf("precious"), "kept");

  fs::create_symlink(path("a/cache"), path("alias"));
  EXPECT_EQ(PrivateFolder::open(path("alias")).problem().text(), "it is a symbolic link");
  fs::permissions(path("a/cache"), fs::perms::group_write, fs::perm_options::add);
  EXPECT_EQ(PrivateFolder::open(path("a/cache")).problem().text(), "another user can write to it");
  if (chown(path("a").c_str(), geteuid() + 1, getegid()) != 0) return;  // only root can
  EXPECT_EQ(PrivateFolder::open(path("a")).problem().text(), "it belongs to another user");
  EXPECT_TRUE(PrivateFolder::open(path("a/new")).failed());
}

}  // namespace
}  // namespace port
