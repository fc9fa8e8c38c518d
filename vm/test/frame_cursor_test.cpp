// Tests the stack cursors on stacks that the tests build themselves, with no interpreter, compiler or heap.
#include "vm/stack/frame_cursor.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <deque>

#include "vm/model/class.h"
#include "vm/stack/interrupted_stack.h"
#include "vm/support/arena.h"

namespace vm {
namespace {

using Names = std::vector<std::string>;

constexpr uint32_t kPrologueBytes = 4;
constexpr uint32_t kCallOffset = 16;  // the return address of the call at each compiled method's only site
constexpr uint32_t kLeafOffset = 8;   // the return address of a leaf call, which has no site
constexpr uint32_t kCodeBytes = 32;
constexpr uint32_t kFrameWords = 2;  // a compiled frame holds a compressed reference and then an int

struct RootCollector final : gc::SlotVisitor {
  void visit(gc::Object*& slot) override { slots.push_back(&slot); }
  void visit(gc::CompressedRef& slot) override { slots.push_back(&slot); }

  std::vector<const void*> slots;
};

// Writes the stream that DebugInfo reads.
class StreamWriter {
 public:
  Chunk write(std::initializer_list<uint64_t> numbers) {
    const auto chunk = static_cast<Chunk>(bytes.size());
    for (uint64_t number : numbers) {
      for (; number >= 0x80; number >>= 7) bytes.push_back(number | 0x80);
      bytes.push_back(number);
    }
    return chunk;
  }
  static uint64_t onStack(ValueType type) {
    return static_cast<uint64_t>(ValueLocation::Kind::Stack) << 3 | static_cast<uint64_t>(type);
  }

  std::vector<uint8_t> bytes{0};
};

class FrameCursorTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(code_cache::reserve(size_t{1} << 20));
    thread.lockId = 1;
    thread.stack.frame = thread.stack.oldestFrame = &records.back();
  }
  void TearDown() override {
    for (CompiledMethod& each : code) {
      code_cache::hide(each);
      code_cache::release(each);
    }
    arena.release();
  }

  Method& newMethod(const char* name, const char* descriptor = "()V") {
    Method& method = *arena.make<Method>();
    method.name = intern(name);
    method.descriptor = intern(descriptor);
    method.access.bits = AccessFlags::kStatic;
    return method;
  }

  Frame& pushRecord(const Instruction* ip, Method* method, size_t slotCount) {
    *--thread.stack.frame = {ip, freeSlot, method, std::exchange(thread.stack.exitSp, 0)};
    freeSlot += slotCount;
    return *thread.stack.frame;
  }
  void pushBoundary() { pushRecord(nullptr, nullptr, 0); }
  Frame& pushNative(const char* name, const char* descriptor = "()V") {
    return pushRecord(nullptr, &newMethod(name, descriptor), 4);
  }

  // The slots are an int, a reference, a locked object and a reference on the operand stack.
  Frame& pushInterpreted(const char* name, uint16_t bci) {
    static constexpr uint16_t kReferences[] = {1, 2, 3};
    Method& method = newMethod(name);
    method.maxLocals = 2;
    DecodedMethod& decoded = *(method.decoded = arena.make<DecodedMethod>());
    decoded.instructions = arena.makeArray<Instruction>(1);
    decoded.instructions[0].bci = bci;
    decoded.monitorSlots = 1;
    decoded.frameMaps = arena.makeArray<Low<FrameMap>>(1).data();
    *(decoded.frameMaps[0] = arena.make<FrameMap>()) = {kReferences, 1};
    return pushRecord(decoded.instructions.data(), &method, 4);
  }

  void pushWord(uintptr_t word) {
    *--sp = word;
    thread.stack.exitSp = address(sp);
  }
  void pushEntryStub() { pushWord(port::kCodeCacheRange.start); }

  // Pushes a compiled frame and returns its words. `scopes` names the method and those inlined into it, outermost
  // first, which are at the bcis 10, 11 and so on. Each scope has both words of the frame as its locals, and the
  // innermost scope has locked the reference.
  uintptr_t* pushCompiled(std::initializer_list<const char*> scopes, uint32_t returnOffset = kCallOffset) {
    CompiledMethod& method = code.emplace_back();
    StreamWriter stream;
    const uint64_t reference = StreamWriter::onStack(ValueType::Reference);
    const Chunk locals = stream.write({2, reference, 0, StreamWriter::onStack(ValueType::Int), 2 * sizeof(uintptr_t)});
    const Chunk locks = stream.write({1, reference, 0});
    Chunk scope = 0;
    uint64_t bci = 10;
    for (const char* const& name : scopes) {
      Method& inlined = newMethod(name);
      if (scope == 0) method.method = &inlined;
      scope = stream.write({lowAddress(&inlined), bci++, 0, scope, locals, 0, &name + 1 == scopes.end() ? locks : 0});
    }
    const Chunk roots = stream.write({1, 1});  // one root: compressed, at offset 0
    method.debugInfo = DebugInfo({{kCallOffset, scope, 0, roots, SiteKind::Call}}, stream.bytes);
    method.frameBytes = kFrameWords * sizeof(uintptr_t);
    method.prologueBytes = kPrologueBytes;
    method.instructionBytes = kCodeBytes;
    EXPECT_TRUE(code_cache::place(method, kCodeBytes));
    uintptr_t* words = sp -= kFrameWords;
    pushWord(pcIn(method, returnOffset));
    return words;
  }

  // Oldest first: main, a run of two compiled frames, then callback and a native.
  void pushMixedStack() {
    pushInterpreted("main", 3);
    pushEntryStub();
    pushCompiled({"outer"});
    pushCompiled({"host", "inlined", "innermost"});
    pushBoundary();
    pushInterpreted("callback", 7);
    pushNative("native");
  }

  static Names namesFrom(FrameCursor frame) {
    Names names;
    for (; frame; frame.next()) names.emplace_back(frame.physical().isLost() ? "lost" : frame.method().name->text());
    return names;
  }
  static uintptr_t address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
  static uintptr_t pcIn(const CompiledMethod& method, uint32_t offset) { return address(method.code.data()) + offset; }
  [[nodiscard]] port::AddressRange nativeRange() const { return {address(native.begin()), address(native.end())}; }

  Arena arena;
  Thread thread;
  std::deque<CompiledMethod> code;
  std::array<Frame, 16> records{};
  std::array<Slot, 64> slots{};
  std::array<uintptr_t, 64> native{};
  Slot* freeSlot = slots.data();
  uintptr_t* sp = native.end();
};

TEST_F(FrameCursorTest, AnEmptyStackHasNoFrames) {
  EXPECT_FALSE(FrameCursor(thread));
  pushBoundary();
  pushEntryStub();
  EXPECT_FALSE(FrameCursor(thread));
}

TEST_F(FrameCursorTest, GivesEveryKindOfFrameNewestFirst) {
  pushMixedStack();
  Names seen;
  for (FrameCursor frame(thread); frame; frame.next()) {
    seen.push_back(fmt::format("{}@{}{}{}", frame.method().name->text(), frame.bci(),
                               frame.isCompiled() ? " compiled" : "", frame.isInlined() ? " inlined" : ""));
  }
  EXPECT_EQ(seen, (Names{"native@0", "callback@7", "innermost@12 compiled inlined", "inlined@11 compiled inlined",
                         "host@10 compiled", "outer@10 compiled", "main@3"}));
}

TEST_F(FrameCursorTest, ContinuesAfterNewerFramesHaveBeenPushed) {
  pushMixedStack();
  FrameCursor frame(thread);
  for (int i = 0; i < 3; ++i) frame.next();
  pushBoundary();
  pushEntryStub();
  pushCompiled({"newer"});
  EXPECT_EQ(namesFrom(frame), (Names{"inlined", "host", "outer", "main"}));
  EXPECT_EQ(namesFrom(FrameCursor(thread)).front(), "newer");
}

TEST_F(FrameCursorTest, IdsAreDistinctAndDoNotDependOnNewerFrames) {
  auto allIds = [&] {
    std::vector<FrameId> ids;
    for (FrameCursor frame(thread); frame; frame.next()) ids.insert(ids.begin(), frame.id());
    return ids;
  };
  pushMixedStack();
  const std::vector<FrameId> before = allIds();
  for (FrameId id : before) EXPECT_EQ(std::ranges::count(before, id), 1);
  pushNative("newer");
  std::vector<FrameId> after = allIds();
  after.pop_back();
  EXPECT_EQ(after, before);
}

TEST_F(FrameCursorTest, ReadsTheLocalsAndMonitorsOfAnInterpretedFrame) {
  Object local{};
  Object locked{};
  locked.lockOwner = thread.lockId;
  Slot* frameSlots = pushInterpreted("main", 0).slots;
  frameSlots[0] = Slot::of(42);
  frameSlots[1] = Slot::of(&local);
  frameSlots[2] = frameSlots[3] = Slot::of(&locked);
  const FrameCursor frame(thread);
  EXPECT_EQ(frame.local(0).as<int32_t>(), 42);
  EXPECT_EQ(frame.localReferences(), std::vector{&local});
  EXPECT_EQ(frame.monitors(), std::vector{&locked});
  locked.lockOwner = 0;  // as in Object.wait
  EXPECT_TRUE(frame.monitors().empty());
}

TEST_F(FrameCursorTest, ReadsTheLocalsAndMonitorsOfEachInlinedFrame) {
  auto* object = reinterpret_cast<Object*>(port::kWidestHeapRange.start + 64);
  pushEntryStub();
  uintptr_t* words = pushCompiled({"host", "inlined"});
  words[0] = gc::CompressedRef::of(object).bits;
  words[1] = 42;
  FrameCursor frame(thread);
  EXPECT_EQ(frame.local(1).as<int32_t>(), 42);
  EXPECT_EQ(frame.localReferences(), std::vector{object});
  EXPECT_EQ(frame.monitors(), std::vector{object});
  const FrameValues values = frame.values();
  ASSERT_EQ(values.locals.size(), 2);
  EXPECT_EQ(values.locals[0].type, Type::Reference);
  EXPECT_EQ(values.locals[1].type, Type::Int);
  frame.next();
  EXPECT_TRUE(frame.monitors().empty());
}

TEST_F(FrameCursorTest, ShowsEachRootOnce) {
  const Slot* main = pushInterpreted("main", 0).slots;
  pushEntryStub();
  const uintptr_t* compiled = pushCompiled({"host", "inlined"});
  pushBoundary();
  const Slot* caller = pushInterpreted("caller", 0).slots;
  --freeSlot;  // the callee's first argument is the top of the caller's operand stack
  const Slot* arguments = pushNative("native", "(Ljava/lang/Object;J[I)V").slots;
  RootCollector roots;
  for (PhysicalCursor frame(thread); frame; frame.next()) frame.visitRoots(roots);
  EXPECT_EQ(roots.slots, (std::vector<const void*>{arguments, arguments + 3, caller + 1, caller + 2, compiled, main + 1,
                                                   main + 2, main + 3}));
}

using InterruptedStackTest = FrameCursorTest;
using Place = InterruptedStack::Place;

TEST_F(InterruptedStackTest, StartsInRunningCodeWithOrWithoutItsFrame) {
  pushInterpreted("main", 0);
  pushEntryStub();
  pushCompiled({"outer"});
  const uintptr_t* words = pushCompiled({"host", "inlined"});
  thread.stack.exitSp = 0;
  const Names all{"inlined", "host", "outer", "main"};
  const InterruptedStack inBody(thread, nativeRange(), pcIn(code.back(), kPrologueBytes), address(words));
  EXPECT_EQ(inBody.place(), Place::CompiledCode);
  EXPECT_EQ(&inBody.runningCode(), &code.back());
  EXPECT_EQ(namesFrom(inBody.frames()), all);
  const InterruptedStack inPrologue(thread, nativeRange(), pcIn(code.back(), 0), address(words + kFrameWords));
  EXPECT_EQ(namesFrom(inPrologue.frames()), all);
  const InterruptedStack inStub(thread, nativeRange(), port::kCodeCacheRange.start, address(sp - 5));
  EXPECT_EQ(namesFrom(inStub.frames()), all);
  const InterruptedStack pastAllSites(thread, nativeRange(), pcIn(code.back(), kCallOffset), address(words));
  EXPECT_EQ(namesFrom(pastAllSites.frames()), (Names{"host", "outer", "main"}));
}

TEST_F(InterruptedStackTest, ReportsCallersThatCannotBeFound) {
  pushInterpreted("main", 0);
  const uintptr_t* words = pushCompiled({"orphan"});
  const InterruptedStack stack(thread, nativeRange(), pcIn(code.back(), kPrologueBytes), address(words));
  EXPECT_EQ(namesFrom(stack.frames()), (Names{"orphan", "lost", "main"}));
}

TEST_F(InterruptedStackTest, NeverFollowsAWildExitSp) {
  constexpr uintptr_t kWild = 8;
  pushInterpreted("main", 0);
  thread.stack.exitSp = kWild;
  pushBoundary();
  pushInterpreted("callback", 0).ip = reinterpret_cast<const Instruction*>(kWild);
  thread.stack.exitSp = kWild;
  const InterruptedStack stack(thread, nativeRange(), 0, address(native.begin()));
  EXPECT_EQ(stack.place(), Place::Record);
  EXPECT_EQ(namesFrom(stack.frames()), (Names{"callback", "lost", "main"}));
}

TEST_F(InterruptedStackTest, TellsALeafFromTheRuntime) {
  pushEntryStub();
  pushCompiled({"outer"});
  EXPECT_EQ(InterruptedStack(thread, nativeRange(), 0, address(sp)).place(), Place::Runtime);
  EXPECT_EQ(dropFrameWithoutSite(thread, 0, address(sp)).code, nullptr);
  pushCompiled({"caller"}, kLeafOffset);
  EXPECT_EQ(InterruptedStack(thread, nativeRange(), 0, address(sp)).place(), Place::Leaf);
  const DroppedFrame dropped = dropFrameWithoutSite(thread, 0, address(sp));
  EXPECT_EQ(dropped.code, &code.back());
  EXPECT_TRUE(dropped.wasInLeaf);
  EXPECT_EQ(namesFrom(FrameCursor(thread)), Names{"outer"});
}

}  // namespace
}  // namespace vm
