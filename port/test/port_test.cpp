#include <gtest/gtest.h>
#include <sys/mman.h>

#include <csignal>

#include "port/escape.h"
#include "port/file.h"
#include "port/file_name.h"
#include "port/instruction.h"
#include "port/library.h"
#include "port/memory.h"
#include "port/page_map.h"
#include "port/reservation.h"
#include "port/signals.h"
#include "port/sync.h"
#include "port/system.h"
#include "port/thread.h"
#include "port/time.h"
#include "port/virtual_memory.h"

namespace port {
namespace {

TEST(Escape, KeepsTextText) {
  EXPECT_EQ(escapeXml("a<\"&[\x01\xff\xc3\xa9"), "a&#60;&#34;&#38;&#91;&#65533;&#65533;&#233;");
  EXPECT_EQ(escapeXml("\xed\xa0\xbd\xed\xb8\x80"), "&#128512;");
  EXPECT_EQ(escapeJson("a\"\\\n\xf0\x9f\x98\x80"), R"(a\u0022\u005c\u000a\ud83d\ude00)");
}

TEST(VirtualMemory, IsZeroAgainAfterBeingGivenBack) {
  auto* page = static_cast<char*>(reserve(kPageSize, Access::ReadWrite));
  EXPECT_EQ(reserveAt(reinterpret_cast<uintptr_t>(page), kPageSize, Access::Read), nullptr);
  page[1] = 1;
  discard(page, kPageSize);
  EXPECT_EQ(page[1], 0);
  release(page, kPageSize);
}

TEST(VirtualMemory, IsZeroedEvenIfItIsLocked) {
  auto* page = static_cast<char*>(reserve(kPageSize, Access::ReadWrite));
  page[1] = 1;
  if (mlock(page, kPageSize) != 0) GTEST_SKIP() << "this process may not lock memory";
  discard(page, kPageSize);
  EXPECT_EQ(page[1], 0);
  release(page, kPageSize);
}

TEST(VirtualMemory, IsCommittedInSteps) {
  Reservation pages(2 * kPageSize);
  ASSERT_TRUE(pages.reserve(5 * kPageSize, Access::Read, MemoryCategory::Other));
  auto* bytes = static_cast<volatile char*>(pages.start());
  ASSERT_TRUE(pages.commit(1));
  bytes[2 * kPageSize - 1] = 1;
  EXPECT_EQ(bytes[2 * kPageSize], 0);
  EXPECT_DEATH(bytes[2 * kPageSize] = 1, "");
  EXPECT_FALSE(pages.commit(5 * kPageSize + 1));
  ASSERT_TRUE(pages.commit(5 * kPageSize));
  EXPECT_EQ(pages.committedBytes(), 5 * kPageSize);
  EXPECT_EQ(bytes[2 * kPageSize - 1], 1);
  pages.release();
}

TEST(VirtualMemory, NeverCallsAWrittenPageUntouched) {
  auto* pages = static_cast<char*>(reserve(3 * kPageSize, Access::ReadWrite));
  pages[kPageSize] = 1;
  EXPECT_TRUE(touchedPages(pages, 3).at(1));
  release(pages, 3 * kPageSize);
}

TEST(Memory, IsCountedByCategory) {
  void* block = reallocate(allocate(10, MemoryCategory::Tools), 5000, MemoryCategory::Tools);
  EXPECT_GE(memoryUse(MemoryCategory::Tools).bytes, 5000);
  EXPECT_EQ(memoryUse(MemoryCategory::Tools).blocks, 1);
  deallocate(block, MemoryCategory::Tools);
  EXPECT_EQ(memoryUse(MemoryCategory::Tools).bytes, 0);
}

TEST(Sync, LocksExcludeAndConditionsWake) {
  constexpr int kThreads = 4;
  constexpr int kRounds = 20'000;
  static struct {
    Mutex mutex{LockRank::Modules};
    SpinLock spinLock{LockRank::Arena};
    Condition finished;
    int underMutex = 0;
    int underSpinLock = 0;
    int done = 0;
  } shared;
  const auto work = [](void*) {
    for (int i = 0; i < kRounds; ++i) {
      {
        const LockGuard guard(shared.mutex);
        ++shared.underMutex;
      }
      const LockGuard guard(shared.spinLock);
      ++shared.underSpinLock;
    }
    const LockGuard guard(shared.mutex);
    ++shared.done;
    shared.finished.notifyAll();
  };
  for (int i = 0; i < kThreads; ++i) ASSERT_TRUE(startThread(work, nullptr));
  const LockGuard guard(shared.mutex);
  while (shared.done != kThreads) shared.finished.wait(shared.mutex);
  EXPECT_EQ(shared.underMutex, kThreads * kRounds);
  EXPECT_EQ(shared.underSpinLock, kThreads * kRounds);
  EXPECT_FALSE(shared.finished.waitFor(shared.mutex, 1000));
}

TEST(Sync, AParkerKeepsOnePermit) {
  Parker parker;
  parker.unpark();
  parker.unpark();
  EXPECT_TRUE(parker.parkFor(0));
  EXPECT_FALSE(parker.parkFor(kNanosPerMilli));
}

TEST(Threads, GetTheStackThatTheyAskFor) {
  constexpr size_t kStackBytes = size_t{3} << 20;
  static Parker done;
  static AddressRange stack;
  const auto measure = [](void*) {
    stack = currentStackBounds();
    EXPECT_TRUE(stack.contains(reinterpret_cast<uintptr_t>(__builtin_frame_address(0))));
    processWideBarrier();
    done.unpark();
  };
  ASSERT_TRUE(startThread(measure, nullptr, kStackBytes));
  done.park();
  EXPECT_GE(stack.size(), kStackBytes);
  EXPECT_GT(threadCpuNanos(currentThreadId()), 0);
}

TEST(Signals, AFaultHandlerCanRedirectTheThread) {
  const auto crash = [] {
    const SignalStack stack;
    installFaultHandler([](SignalContext& context) {
      context.reg(Register::Rdi) = context.faultAddress();
      context.sp() = alignDown(context.sp(), 16) - 8;
      context.pc() = reinterpret_cast<uintptr_t>(exitProcess);
      return context.isMemoryFault();
    });
    const volatile uintptr_t address = 42;
    *reinterpret_cast<volatile char*>(address) = 0;
  };
  EXPECT_EXIT(crash(), testing::ExitedWithCode(42), "");
  EXPECT_EQ(signalNumber("INT"), SIGINT);
}

TEST(Signals, ACrashHandlerThatHangsOrCrashesIsGivenUp) {
#if defined(VM_SANITIZED) && !defined(VM_ADDRESS_SANITIZER)
  GTEST_SKIP() << "ThreadSanitizer delivers no signal while a handler runs";
#endif
  const auto crashWith = [](SignalHandler handler) {
    installCrashHandler(handler);
    raiseSignal(SIGILL);
  };
  const auto hang = [](SignalContext&) {
    extendCrashDeadline(1);
    for (Parker forever;;) forever.park();
  };
  EXPECT_EXIT(crashWith(hang), testing::KilledBySignal(SIGILL), "could not be finished");
  EXPECT_EXIT(crashWith([](SignalContext&) { abortProcess(); }), testing::KilledBySignal(SIGILL),
              "could not be finished");
}

// The assembler says how long each instruction is.
#define DECODED(instruction)                                                                              \
  [] {                                                                                                    \
    const uint8_t* start = nullptr;                                                                       \
    const uint8_t* end = nullptr;                                                                         \
    asm("lea 1f(%%rip), %0; lea 2f(%%rip), %1; jmp 2f; 1: " instruction "; 2:" : "=r"(start), "=r"(end)); \
    const MemoryInstruction decoded = decodeMemoryInstruction(start);                                     \
    EXPECT_EQ(decoded.length, end - start) << (instruction);                                              \
    return decoded.loaded;                                                                                \
  }()

TEST(Instructions, AreSteppedOverWhole) {
  EXPECT_EQ(DECODED("movsbl (%%rax,%%r9), %%r10d"), Register::R10);
  EXPECT_EQ(DECODED("mov 0x1000(%%r12), %%rsi"), Register::Rsi);
  EXPECT_EQ(DECODED("movzwl (,%%rbx,2), %%eax"), Register::Rax);
  EXPECT_FALSE(DECODED("movw $300, (%%r13)"));
  EXPECT_FALSE(DECODED("cmpl $300, 8(%%rbp)"));
  EXPECT_FALSE(DECODED("testb $1, (%%rcx)"));
  EXPECT_FALSE(DECODED("negl (%%rcx)"));
  EXPECT_FALSE(DECODED("lock cmpxchg %%rcx, (%%rdx)"));
  EXPECT_FALSE(DECODED("movbe (%%rdx), %%ecx"));
  EXPECT_FALSE(DECODED("rep movsb"));
  EXPECT_FALSE(DECODED("vmovdqu -32(%%rsi,%%rdx), %%ymm1"));
  EXPECT_FALSE(DECODED("vpinsrd $1, (%%r8), %%xmm1, %%xmm1"));
  EXPECT_FALSE(DECODED("vmovdqu64 64(%%rsi), %%zmm17"));
}

TEST(Libraries, GiveSymbolsOrTheCause) {
  EXPECT_NE(findSymbol(*openLibrary("libc.so.6"), "malloc"), nullptr);
  const std::string error = openLibrary("no-such-library.so").problem().text();
  EXPECT_NE(error.find("no-such-library.so"), std::string::npos);
}

TEST(FileNames, HaveTheirTokensReplaced) {
  EXPECT_EQ(expandFileName("%pid.%seq.%%pid.%x%", "7"), std::to_string(processId()) + ".7.%pid.%x%");
  EXPECT_EQ(expandFileName("%Y%m%d.%H%M%S", "").size(), sizeof "20240101.120000" - 1);
}

class Files : public testing::Test {
 protected:
  void TearDown() override { removeTree(folder); }

  void put(const std::string& name, std::string_view contents) const {
    ASSERT_TRUE(createParentDirectories(folder + name) && !writeFile(folder + name, contents));
  }

  static void removeTree(const std::string& path) {
    for (const std::string& name : listDirectory(path).value_or(std::vector<std::string>()))
      removeTree((path + "/").append(name));
    removeFile(path);
  }

  std::string folder = testing::TempDir() + "port test " + std::to_string(processId());
};

TEST_F(Files, AreWrittenReadAndMapped) {
  const std::string contents(10'000, 'x');
  put("/a/b", contents);
  EXPECT_EQ(*readFile(folder + "/a/b"), contents);
  const OrProblem<MappedFile> mapped = MappedFile::open(folder + "/a/b");
  EXPECT_EQ(mapped->bytes().size(), contents.size());
  EXPECT_TRUE(isSameFile(folder + "/a/b", folder + "/a/../a/b"));
  EXPECT_EQ(readFile(folder + "/a").problem().text(), "Is a directory");
}

}  // namespace
}  // namespace port
