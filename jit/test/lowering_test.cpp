// Runs what lowering makes of each high-level operation, in the forms of both tiers.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "gc/card_table.h"
#include "jit/test/sandbox.h"
#include "jit/test/text_parser.h"
#include "vm/model/class.h"
#include "vm/threads/monitors.h"

namespace jit {
namespace {

using Taken = std::vector<SlowPath>;

class Lowering : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override { Sandbox::reset(); }

  static SandboxCode compile(const std::string& text) {
    Graph graph;
    EXPECT_EQ(parseGraph(text, graph).text(), "") << text;
    SandboxCode code(graph, GetParam());
    EXPECT_EQ(code.fault(), "") << text;
    return code;
  }
  static uint32_t make(std::string_view className, int32_t length = 0) {
    return Sandbox::make(*sandboxClass(className), length);
  }
  static Taken taken() { return std::exchange(Sandbox::slowPathsTaken, {}); }
};

constexpr std::string_view kClasses[] = {"Object", "Point", "Left", "Both", "Deep", "Deeper", "[I", "[B", "[Left"};
constexpr std::string_view kWanted[] = {"Point", "Left", "Marked", "Rival", "Absent", "Deep", "[Point"};

// Each takes the subject and a class, and returns 1 if the test holds.
std::string asBranch(std::string_view parameter, const std::string& test) {
  return fmt::format(
      "b0:\n %a = {}\n %b = param.i32 nonnull\n branch {} -> b1 b2\n"
      "b1: b0 likelihood=0.5\n return 1\nb2: b0 likelihood=0.5\n return 0",
      parameter, test);
}
std::string asGuard(std::string_view parameter, const std::string& test) {
  return fmt::format("b0:\n %a = {}\n %b = param.i32 nonnull\n guard {} state 5 [ | | ]\n return 1", parameter, test);
}

TEST_P(Lowering, TypeTestsAgreeWithTheRuntime) {
  for (const Cond cond :
       {Cond::InstanceOf, Cond::NotInstance, Cond::CastsTo, Cond::FailsCast, Cond::Subclass, Cond::NotSubclass}) {
    const bool isOfClasses = positiveOf(cond) == Cond::Subclass;
    const std::string_view parameter = isOfClasses ? "param.i32 nonnull" : "param.ref";
    for (const std::string_view wantedName : kWanted) {
      vm::Class& wanted = *sandboxClass(wantedName);
      for (const std::string& operand : {fmt::format("@{}", wantedName), std::string("%b")}) {
        const std::string test = fmt::format("{} %a {}", nameOf(cond), operand);
        const SandboxCode branch = compile(asBranch(parameter, test));
        const SandboxCode guard = compile(asGuard(parameter, test));
        auto expect = [&](uint32_t subject, bool isYes, std::string_view name) {
          const bool holds = isYes == isPositive(cond);
          EXPECT_EQ(branch.run({subject, vm::lowAddress(&wanted)}), holds ? "1" : "0") << test << " of " << name;
          EXPECT_EQ(guard.run({subject, vm::lowAddress(&wanted)}), holds ? "1" : "deoptimises at 5")
              << test << " of " << name;
        };
        for (const std::string_view name : kClasses) {
          vm::Class& type = *sandboxClass(name);
          expect(isOfClasses ? vm::lowAddress(&type) : make(name), type.isSubtypeOf(wanted), name);
        }
        isOfClasses ? expect(vm::lowAddress(&wanted), true, "itself")
                    : expect(0, positiveOf(cond) == Cond::CastsTo, "null");
      }
    }
  }
}

TEST_P(Lowering, ArrayTestsTellKindsApart) {
  const SandboxCode isArray = compile(asBranch("param.ref nonnull", "isarray %a 1"));
  const SandboxCode isBytes = compile(asBranch("param.ref nonnull", "isarray %a 2"));
  for (const std::string_view name : kClasses) {
    EXPECT_EQ(isArray.run({make(name)}), name[0] == '[' ? "1" : "0") << name;
    EXPECT_EQ(isBytes.run({make(name)}), name == "[B" ? "1" : "0") << name;
  }
}

TEST_P(Lowering, CallsReachTheReceiversMethod) {
  auto calling = [](std::string_view kind, std::string_view method) {
    return compile(
        fmt::format("b0:\n %a = param.ref nonnull\n %r = call.i32 %a kind={} method={} incall 1 [ | | ]\n return %r",
                    kind, method));
  };
  implement("Left", "Point.get", compile("b0:\n return 1").entry());
  implement("Both", "Point.get", compile("b0:\n return 2").entry());
  implement("Both", "Marked.get", compile("b0:\n return 3").entry());
  implement("Both", "Rival.get", compile("b0:\n return 4").entry());
  EXPECT_EQ(calling("virtual", "Point.get").run({make("Left")}), "1");
  EXPECT_EQ(calling("virtual", "Point.get").run({make("Both")}), "2");
  EXPECT_EQ(calling("interface", "Marked.get").run({make("Both")}), "3");
  EXPECT_EQ(taken(), Taken{});
  EXPECT_EQ(calling("interface", "Rival.get").run({make("Both")}), "4");
  EXPECT_EQ(taken(), GetParam() ? Taken{} : Taken{SlowPath::SelectInterfaceMethod});
  EXPECT_EQ(calling("interface", "Rival.get").run({make("Left")}), "throws");
}

TEST_P(Lowering, AllocationFillsTheBufferExactlyAndThenAsksTheRuntime) {
  const SandboxCode object = compile("b0:\n %p = new.ref exact=Point nonnull state 0 [ | | ]\n return %p");
  const SandboxCode bytes =
      compile("b0:\n %n = param.i32\n %p = newarray.ref %n @[B access=i8 state 0 [ | | ]\n return %p");
  Sandbox::reset(16 + 24);
  const auto point = static_cast<uint32_t>(std::stol(object.run({})));
  const auto array = static_cast<uint32_t>(std::stol(bytes.run({1})));
  EXPECT_EQ(taken(), Taken{});
  EXPECT_EQ(&Sandbox::object(point).shape(), sandboxClass("Point"));
  EXPECT_EQ(array, point + 2);
  EXPECT_EQ(static_cast<gc::Array&>(Sandbox::object(array)).length, 1);
  EXPECT_EQ(&Sandbox::object(std::stol(object.run({}))).shape(), sandboxClass("Point"));
  EXPECT_EQ(static_cast<gc::Array&>(Sandbox::object(std::stol(bytes.run({9})))).length, 9);
  EXPECT_EQ(taken(), (Taken{SlowPath::NewObject, SlowPath::NewArray}));
}

TEST_P(Lowering, LocksCountRecursionsAndLeaveTheRestToTheRuntime) {
  const SandboxCode lock = compile("b0:\n %a = param.ref nonnull\n lock %a state 0 [ | | %a ]\n return 0");
  const SandboxCode unlock = compile("b0:\n %a = param.ref nonnull\n unlock %a\n return 0");
  const uint32_t reference = make("Point");
  gc::Object& object = Sandbox::object(reference);
  auto after = [&](const SandboxCode& code) {
    EXPECT_EQ(code.run({reference}), "0");
    return std::tuple<int, int, Taken>(object.lockOwner, object.lockRecursions, taken());
  };
  constexpr int kSelf = Sandbox::kLockId;
  uint32_t& reserver = sandboxClass("Point")->locks.reserver;
  reserver = kSelf + 1;
  EXPECT_EQ(after(lock), std::tuple(0, 0, Taken{SlowPath::TryLock, SlowPath::Lock}));
  reserver = kSelf;
  EXPECT_EQ(after(lock), std::tuple(kSelf, 0, Taken{}));
  EXPECT_EQ(after(unlock), std::tuple(0, 0, Taken{}));
  reserver = vm::LockReservation::kShared;
  EXPECT_EQ(after(lock), std::tuple(kSelf, 0, Taken{}));
  EXPECT_EQ(after(lock), std::tuple(kSelf, 1, Taken{}));
  EXPECT_EQ(after(unlock), std::tuple(kSelf, 0, Taken{}));
  object.lockRecursions = vm::kRecursionLimit;
  EXPECT_EQ(after(lock), std::tuple(kSelf, int{vm::kRecursionLimit}, Taken{SlowPath::Lock}));
  object.lockRecursions = vm::kRecursionRefillMark;
  EXPECT_EQ(after(unlock), std::tuple(kSelf, int{vm::kRecursionRefillMark}, Taken{SlowPath::Unlock}));
  object.lockRecursions = 0;
  object.flags = gc::kInflatedFlag;
  EXPECT_EQ(after(unlock), std::tuple(0, 0, Taken{SlowPath::WakeSuccessor}));
  object.lockOwner = kSelf + 1;
  EXPECT_EQ(after(lock), std::tuple(kSelf + 1, 0, Taken{SlowPath::Lock}));
}

TEST_P(Lowering, BarriersMarkTheCardsOfTheirSlots) {
  const SandboxCode one = compile(
      "b0:\n %a = param.ref nonnull\n %i = param.i32\n barrier %a %i %a offset=16 scale=2 access=ref\n return 0");
  const SandboxCode range =
      compile("b0:\n %a = param.ref nonnull\n %i = param.i32\n %n = param.i32\n rangebarrier %a %i %n\n return 0");
  constexpr int32_t kLength = 1200;
  for (const int32_t from : {0, 1, 123, 124, 125}) {
    for (const int32_t count : {1, 2, 127, 128, 129, 130, 256, 257, 1000}) {
      Sandbox::reset();
      const uint32_t array = make("[Object", kLength);
      EXPECT_EQ(count == 1 ? one.run({array, from}) : range.run({array, from, count}), "0");
      auto cardOf = [&](int32_t index) {
        return gc::cardOf(&Sandbox::object(array).at<char>(gc::Array::kElementsOffset + ptrdiff_t{4} * index));
      };
      const uint8_t* first = cardOf(count == 1 ? from : from - 1);
      for (const uint8_t* card = cardOf(0); card <= cardOf(kLength); ++card)
        EXPECT_EQ(*card != 0, card >= first && card <= cardOf(from + count - 1)) << from << " " << count;
    }
  }
}

// The card after an array may be free, and a scavenge may promote into a free card only because it is clean.
TEST_P(Lowering, AnEmptyCopyMarksNoCardAfterItsArray) {
  const SandboxCode range =
      compile("b0:\n %a = param.ref nonnull\n %i = param.i32\n %n = param.i32\n rangebarrier %a %i %n\n return 0");
  constexpr int32_t kCardBytes = 1 << gc::kCardShift;
  constexpr int32_t kLength = (kCardBytes - gc::Array::kElementsOffset) / sizeof(gc::CompressedRef);
  Sandbox::reset();
  const uint32_t array = make("[Object", kLength);
  const char* end = &Sandbox::object(array).at<char>(kCardBytes);
  ASSERT_EQ(reinterpret_cast<uintptr_t>(end) % kCardBytes, 0U);
  EXPECT_EQ(range.run({array, kLength, 0}), "0");
  EXPECT_EQ(*gc::cardOf(end), 0);
}

// The scavenger leaves values in cards that are neither clean nor kDirtyCard.
TEST_P(Lowering, BarriersMarkACardWhateverItHeld) {
  const SandboxCode code = compile("b0:\n %a = param.ref nonnull\n barrier %a %a offset=16 access=ref\n return 0");
  const uint32_t array = make("[Object", 1);
  uint8_t* card = gc::cardOf(&Sandbox::object(array).at<char>(gc::Array::kElementsOffset));
  for (const uint8_t before : {0, 1, 2, 3}) {
    *card = before;
    EXPECT_EQ(code.run({array}), "0");
    EXPECT_EQ(*card, gc::kDirtyCard) << int{before};
  }
}

INSTANTIATE_TEST_SUITE_P(Tiers, Lowering, testing::Bool(),
                         [](const auto& tier) { return tier.param ? "Optimized" : "Quick"; });

}  // namespace
}  // namespace jit
