// The inspector, on cores of this very process, which holds a VM in miniature.
#include <gtest/gtest.h>
#include <zlib.h>

#include "ddr/anchor.h"
#include "ddr/inspect/commands.h"
#include "ddr/inspect/runtime_view.h"
#include "ddr/test/other_vm.h"
#include "port/core_file.h"
#include "port/system.h"
#include "port/virtual_memory.h"

extern const port::InspectableGlobal inspectableStart[] asm("__start_vm_inspectable");
extern const port::InspectableGlobal inspectableEnd[] asm("__stop_vm_inspectable");

namespace ddr {

Anchor anchor{.globals = inspectableStart, .globalsEnd = inspectableEnd};

namespace {

vm::Loader* newestLoader = nullptr;
VM_INSPECTABLE(newestLoader);

struct Name : vm::Symbol {
  char text[8];
};

TEST(Report, IsValidJsonWhateverACoreHolds) {
  Report report;
  report.add({{"class", "A\xed\xa0\xbd\xed\xb8\x80\xff\""}});
  EXPECT_NE(report.asJson().find(R"("class": "A\ud83d\ude00\ufffd\u0022")"), std::string::npos) << report.asJson();
}

class OtherVm : public testing::Test {
 protected:
  void SetUp() override {
    anchor.blob = blob.data();
    anchor.blobEnd = blob.data() + blob.size();
    newestLoader = &loader;
  }
  void TearDown() override { port::removeFile(path); }

  std::string ask(const std::string& command) const {
    return runCommand(Target(Memory::ofCore(path)), command).asText();
  }
  std::string dumpAndAsk(const std::string& command) const {
    port::removeFile(path);
    EXPECT_TRUE(port::writeCoreFile(path, nullptr));
    return ask(command);
  }

  std::string failureOf(const std::string& command) const {
    try {
      ask(command);
    } catch (const std::runtime_error& failure) {
      return failure.what();
    }
    return {};
  }

  static std::string addressOf(const void* pointer) { return hex(reinterpret_cast<uintptr_t>(pointer)); }
  static bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

  const std::string path = testing::TempDir() + "other vm " + std::to_string(port::processId());
  const std::string blob = port::readFile(SAMPLE_FOLDER "/other_vm.ddr").value_or("");
  Name names[2] = {{{5}, "a/Old"}, {{5}, "a/New"}};
  vm::Class older{.state = vm::ClassState::Initialized, .low = 5, .high = 300, .name = &names[0], .loader = &loader};
  vm::Class newer{.state = vm::ClassState::Loaded, .nextInLoader = &older, .name = &names[1], .loader = &loader};
  vm::Loader loader{.firstDefined = &newer};
};

TEST_F(OtherVm, HasAThreadWithoutParts) {
  static volatile vm::Thread thread;
  thread.exitSp = 8;
  thread.handleTop = 16;
  ASSERT_TRUE(port::writeCoreFile(path, nullptr));
  const Target target(Memory::ofCore(path));
  const Value value = target.at("vm::Thread", reinterpret_cast<uintptr_t>(&thread));
  EXPECT_EQ(threadField(value, "stack", "exitSp").number(), 8);
  EXPECT_EQ(threadField(value, "handles", "top", "handleTop").number(), 16);
}

TEST_F(OtherVm, IsReadByItsOwnLayouts) {
  EXPECT_EQ(dumpAndAsk("allclasses a/O*"),
            "class a.Old  address " + addressOf(&older) + "  loader " + addressOf(&loader) + "  state Initialized\n");
  const std::string fields = ask("!vm::Class " + addressOf(&older));
  EXPECT_TRUE(has(fields, "field low  type U32:3  value 5 ") && has(fields, "field high  type U32:9  value 300 "))
      << fields;
}

TEST_F(OtherVm, WhatItLacksDisablesOnlyTheCommandsThatNeedIt) {
  EXPECT_TRUE(has(dumpAndAsk("allclasses"), "a.New"));
  EXPECT_EQ(failureOf("classforname a/New"), "this VM's vm::Class has no field methods");
  EXPECT_TRUE(has(failureOf("threads"), "this VM has no "));
}

TEST_F(OtherVm, ACycleEndsItsList) {
  older.nextInLoader = &newer;
  loader.next = &loader;
  const std::string found = dumpAndAsk("allclasses");
  EXPECT_TRUE(has(found, "corrupt data at " + addressOf(&loader.next))) << found;
  EXPECT_TRUE(has(found, "corrupt data at " + addressOf(&older.nextInLoader))) << found;
  EXPECT_TRUE(has(found, "a.Old") && has(found, "a.New")) << found;
}

TEST_F(OtherVm, TheWalkGoesOnAfterABadPointer) {
  older.name = reinterpret_cast<const vm::Symbol*>(0x40);
  const std::string found = dumpAndAsk("allclasses");
  EXPECT_TRUE(found.starts_with("error corrupt data at 0x4") && has(found, "a.New")) << found;
}

TEST_F(OtherVm, UntouchedPagesTakeNoRoomAndReadAsZero) {
  constexpr size_t kBytes = size_t{8} << 30;
  auto* pages = static_cast<char*>(port::reserve(kBytes, port::Access::ReadWrite));
  EXPECT_TRUE(has(dumpAndAsk("vm::Symbol " + addressOf(pages + kBytes / 2)), "field length  type U64  value 0 "));
  pages[kBytes - 8] = 77;
  EXPECT_TRUE(has(dumpAndAsk("vm::Symbol " + addressOf(pages + kBytes - 8)), "value 77 "));
  EXPECT_LT(port::fileStatus(path).value_or(port::FileStatus{.size = kBytes}).size, kBytes / 2);
  port::release(pages, kBytes);
}

TEST_F(OtherVm, ACoreMayBeGzippedAndCutOffAnywhere) {
  const std::string whole = dumpAndAsk("allclasses");
  const std::string plain = port::readFile(path).value_or("");
  gzFile out = gzopen(path.c_str(), "wb1");
  gzwrite(out, plain.data(), plain.size());
  gzclose(out);
  EXPECT_EQ(ask("allclasses"), whole);
  for (const std::string& core : {port::readFile(path).value_or(""), plain}) {
    for (size_t size = 1; size < core.size(); size += size / 2 + 1) {
      ASSERT_FALSE(port::writeFile(path, core.substr(0, size)));
      const std::string failure = failureOf("allclasses");
      const std::string found = failure.empty() ? ask("allclasses") : failure;
      EXPECT_TRUE(found == whole || has(found, "corrupt data at") || has(found, "cut off") ||
                  has(found, "not an x86-64"))
          << size << " bytes: " << found;
    }
  }
}

}  // namespace
}  // namespace ddr
