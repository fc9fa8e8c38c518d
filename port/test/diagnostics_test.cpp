// Counting, checking and failing. This executable has the VM's `new`.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "port/core_file.h"
#include "port/faults.h"
#include "port/file.h"
#include "port/lock_counts.h"
#include "port/memory.h"
#include "port/memory_checker.h"
#include "port/statistics.h"
#include "port/sync.h"
#include "port/system.h"
#include "port/thread.h"
#include "port/time.h"
#include "port/virtual_memory.h"

namespace port {
namespace {

using enum MemoryCategory;

// Threads are detached, so an earlier test's may still be ending. A forked child would inherit its accesses and locks.
class DeathTestsStartAfresh : public testing::Environment {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};
const testing::Environment* const kDeathTestsStartAfresh = testing::AddGlobalTestEnvironment(new DeathTestsStartAfresh);

TEST(Categories, NewIsCountedInItsScopeAndMayBeFreedOnAnotherThread) {
  struct alignas(256) Aligned {
    char byte;
  };
  static std::vector<char> bytes;
  static std::unique_ptr<Aligned> aligned;
  static Parker done;
  {
    const MemoryScope scope(Compiler);
    bytes.assign(1000, '\xff');
    aligned = std::make_unique<Aligned>();
  }
  EXPECT_EQ(reinterpret_cast<uintptr_t>(aligned.get()) % alignof(Aligned), 0U);
  EXPECT_GE(memoryUse(Compiler).bytes, 1256);
  EXPECT_EQ(memoryUse(Compiler).blocks, 2);
  const auto free = [](void*) {
    bytes = std::vector<char>();
    aligned.reset();
    done.unpark();
  };
  ASSERT_TRUE(startThread(free, nullptr));
  done.park();
  EXPECT_EQ(memoryUse(Compiler).bytes, 0);
  EXPECT_EQ(memoryUse(Compiler).blocks, 0);
}

TEST(Categories, AMappingMayBeReleasedInParts) {
  auto* pages = static_cast<char*>(reserve(5 * kPageSize, Access::ReadWrite, JavaHeap));
  pages[0] = pages[kPageSize] = 1;
  release(pages + kPageSize, 2 * kPageSize);
  EXPECT_EQ(mappedUse(JavaHeap).bytes, static_cast<int64_t>(3 * kPageSize));
  EXPECT_EQ(mappedUse(JavaHeap).blocks, 2);
  EXPECT_GE(residentBytes(JavaHeap), kPageSize);
  EXPECT_NE(describeMemoryUse().find("java heap"), std::string::npos);
  release(pages, kPageSize);
  release(pages + 3 * kPageSize, 2 * kPageSize);
  EXPECT_EQ(mappedUse(JavaHeap).blocks, 0);
}

TEST(Categories, AThreadsStackIsCounted) {
  static constexpr int64_t kStackBytes = int64_t{100} << 20;
  static Parker done;
  const auto look = [](void*) {
    EXPECT_GE(mappedUse(Threads).bytes, kStackBytes);
    done.unpark();
  };
  ASSERT_TRUE(startThread(look, nullptr, kStackBytes));
  done.park();
}

TEST(System, GivesItsSizesAndTimes) {
  const ProcessSize size = processSize();
  EXPECT_GT(size.physicalBytes, 0U);
  EXPECT_GE(size.virtualBytes, std::max(size.physicalBytes, size.privateBytes));
  EXPECT_GT(freePhysicalMemoryBytes(), 0U);
  const SystemCpuTimes times = systemCpuTimes().value_or(SystemCpuTimes{});
  EXPECT_GT(times.processors, 0U);
  EXPECT_GE(times.totalNanos, times.busyNanos);
}

// The checker cannot be turned off, so each use of it is in a child process.
[[gnu::noipa]] char* checkedBlock() {
  memory_checker::isOn = true;
  auto* block = static_cast<char*>(allocate(10, Jni));
  return block != nullptr ? static_cast<char*>(std::memset(block, 7, 10)) : nullptr;
}

void damageAndFree(ptrdiff_t offset) {
  char* block = checkedBlock();
  block[offset] = 0;
  deallocate(block, Jni);
}

char* freedBlock() {
  char* block = checkedBlock();
  deallocate(block, Jni);
  return block;
}

TEST(MemoryChecker, NamesTheDamageAndTheCallSite) {
  EXPECT_DEATH(damageAndFree(10), "10 bytes .* past its end, at offset 10\n.*jni.* by port::checkedBlock\\+0x");
  EXPECT_DEATH(damageAndFree(-1), "before its start, at offset -1");
  EXPECT_DEATH(deallocate(freedBlock(), Jni), "was freed twice");
  EXPECT_DEATH((freedBlock()[3] = 0, memory_checker::checkAllBlocks()), "after it was freed, at offset 3");
}

TEST(MemoryChecker, ListsWhatIsNotFreedAndLeavesOlderBlocksAlone) {
  const auto leak = [] {
    void* older = allocateZeroed(5, Unsafe);
    std::vector<char*> blocks(3);
    for (char*& block : blocks) block = checkedBlock();
    auto* grown = static_cast<char*>(reallocate(blocks[0], 100, Jni));
    const bool isKept = grown[9] == 7;
    deallocate(grown, Jni);
    deallocate(reallocate(older, 50, Unsafe), Unsafe);
    memory_checker::checkAllBlocks();
    writeError(memory_checker::describeLiveBlocks());
    exitProcess(isKept && memoryUse(Unsafe).bytes == 0 && memoryUse(Jni).bytes == 20 ? 0 : 1);
  };
  EXPECT_EXIT(leak(), testing::ExitedWithCode(0), "20 +2  jni +port::checkedBlock");
}

LockCounts countsOf(std::string_view name) {
  for (const LockCounts& counts : lockCounts()) {
    if (counts.name == name) return counts;
  }
  return {};
}

// Holds the lock until a second thread has gone through every tier and sleeps.
template <typename Lock>
LockCounts contend(LockRank rank) {
  const char* name = nameOf(rank);
  static Lock lock(rank);
  static std::atomic<ThreadId> waiter;
  static Parker done;
  const auto wait = [](void*) {
    waiter = currentThreadId();
    lock.lock();
    lock.unlock();
    done.unpark();
  };
  const auto isAsleep = [] {
    return readFile("/proc/self/task/" + std::to_string(waiter) + "/stat").value_or("").find(") S ") !=
           std::string::npos;
  };
  isCountingLocks = true;
  lock.lock();
  EXPECT_TRUE(startThread(wait, nullptr));
  while (countsOf(name).entered < 2 || !isAsleep()) sleepNanos(kNanosPerMilli);
  lock.unlock();
  done.park();
  return countsOf(name);
}

TEST(LockCounts, ShowEachTierOfAWait) {
  const LockCounts spin = contend<SpinLock>(LockRank::Arena);
  EXPECT_EQ(spin.entered, 2U);
  EXPECT_EQ(spin.contended, 1U);
  EXPECT_EQ(spin.yields, 45U);
  EXPECT_EQ(spin.spins, 45U * 32);
  EXPECT_EQ(spin.blocked, 1U);
  const LockCounts mutex = contend<Mutex>(LockRank::Modules);
  EXPECT_EQ(mutex.yields, 0U);
  EXPECT_EQ(mutex.blocked, 1U);
  EXPECT_NE(describeLockUse().find("modules"), std::string::npos);
}

class Faults : public testing::Test {
 protected:
  void TearDown() override { stopInjectingFaults(); }

  static void inject(std::string_view text) { injectFaults(*parseFaultPlan(text)); }
};

TEST_F(Faults, FailOnlyTheNthAndLoseNothing) {
  inject("allocation=2");
  void* block = allocate(8, Tools);
  EXPECT_EQ(reallocate(block, 100, Tools), nullptr);
  block = reallocate(block, 100, Tools);
  EXPECT_NE(block, nullptr);
  deallocate(block, Tools);
  EXPECT_EQ(memoryUse(Tools).bytes, 0);
}

TEST_F(Faults, CoverMappingsThreadsAndWrites) {
  inject("mapping=1+");
  EXPECT_EQ(reserve(kPageSize, Access::Read), nullptr);
  EXPECT_EQ(MappedFile::open("/proc/self/exe").problem().text(), "Cannot allocate memory");
  inject("thread=1");
  EXPECT_FALSE(startThread([](void*) { abortProcess(); }, nullptr));
  inject("write=1+");
  const std::string path = testing::TempDir() + "port fault " + std::to_string(processId());
  EXPECT_EQ(writeFile(path, "text").text(), "No space left on device");
  removeFile(path);
  EXPECT_FALSE(writeCoreFile(path, nullptr));
  EXPECT_EQ(lastErrorText(), "No space left on device");
  removeFile(path);
}

TEST_F(Faults, OfNewEndTheProcessWithAMessage) {
  const auto grow = [] {
    const MemoryScope scope(Classes);
    inject("new=1+");
    writeError(std::string(100, 'x'));
  };
  EXPECT_EXIT(grow(), testing::ExitedWithCode(1), "error: there is no native memory for 101 bytes .category: classes.");
}

TEST_F(Faults, NeedAKindAndAPositiveNumber) {
  for (const char* text : {"", "disk=1", "write", "write=0", "write=+", "write=-1", "write=1x"})
    EXPECT_TRUE(parseFaultPlan(text).failed()) << text;
}

}  // namespace
}  // namespace port
