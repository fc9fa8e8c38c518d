// Tests descriptors, bytecode decoding, symbol maps and the lifetime of symbols.
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "vm/classfile/bytecode.h"
#include "vm/model/symbol_map.h"

namespace vm {
namespace {

TEST(Descriptor, AClassNameMayHoldAParenthesis) {
  constexpr std::string_view kDescriptor = "(La)b;J[[D)Lc;";
  EXPECT_TRUE(isValidMethodDescriptor(kDescriptor));
  EXPECT_EQ(returnDescriptor(kDescriptor), "Lc;");
  EXPECT_EQ(parameterSlots(kDescriptor), 4);
  EXPECT_EQ(sourceParameterList(kDescriptor), "a)b, long, double[][]");
}

TEST(Descriptor, RefusesMalformedText) {
  for (std::string_view text : {"", "V", "[", "L;", "La", "La//b;", "La.b;", "II"})
    EXPECT_FALSE(isValidFieldDescriptor(text)) << text;
  for (std::string_view text : {"", "(", "()", "(V)V", "()VV", "I"})
    EXPECT_FALSE(isValidMethodDescriptor(text)) << text;
  EXPECT_TRUE(isValidFieldDescriptor(std::string(255, '[') + "I"));
  EXPECT_FALSE(isValidFieldDescriptor(std::string(256, '[') + "I"));
}

TEST(Bytecode, HidesShortAndWideForms) {
  const uint8_t code[] = {0x2c, 0xc4, 0x84, 0x01, 0x00, 0xff, 0xfe};  // aload_2; wide iinc 256, -2
  Bytecode load(code, 0);
  EXPECT_EQ(load.op(), Op::Aload);
  EXPECT_EQ(load.local(), 2);
  Bytecode increment = load.next();
  EXPECT_EQ(increment.op(), Op::Iinc);
  EXPECT_EQ(increment.local(), 256);
  EXPECT_EQ(increment.increment(), -2);
  EXPECT_TRUE(increment.next().atEnd());
}

TEST(Bytecode, ASwitchOverEveryIntIsNotWellFormed) {
  // A tableswitch from INT_MIN to INT_MAX, whose number of cases overflows 32 bits.
  const uint8_t code[] = {0xaa, 0, 0, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff};
  EXPECT_FALSE(Bytecode(code, 0).isWellFormed());
}

TEST(SymbolMap, KeepsEveryEntryAsItGrows) {
  Arena arena;
  SymbolMap<int> map;
  std::span<int> values = arena.makeArray<int>(40'000);
  port::Mutex lock{port::LockRank::LoaderTables};
  const port::LockGuard guard(lock);
  for (size_t i = 0; i < values.size(); ++i) map.set(lock, arena, intern(std::to_string(i)), &values[i]);
  for (size_t i = 0; i < values.size(); ++i) ASSERT_EQ(map.find(intern(std::to_string(i))), &values[i]);
  EXPECT_EQ(map.find(intern("absent")), nullptr);
}

// A borrowed symbol cannot be stored, nor turned into a pointer that could be.
static_assert(!std::is_constructible_v<SymbolRef, const SymbolRef&>);
static_assert(!std::is_assignable_v<SymbolRef&, const SymbolRef&>);
static_assert(!std::is_constructible_v<const Symbol*, const SymbolRef&>);
static_assert(!std::is_constructible_v<SymbolRef, KeptSymbol>);
template <typename Owner>
constexpr bool kCanIntern = requires {
  std::declval<Owner>().intern("");
};
static_assert(kCanIntern<SymbolScope&> && !kCanIntern<SymbolScope>);

TEST(Symbol, LivesWhileAnythingOwnsIt) {
  SymbolScope lasting;
  const SymbolRef shared = lasting.intern("shared");
  SymbolRef adopted;
  {
    SymbolScope passing;
    EXPECT_EQ(passing.intern("shared"), shared);
    adopted = passing.intern("adopted");
    EXPECT_EQ(intern("adopted"), adopted);
    for (int i = 0; i < 20'000; ++i) passing.intern("passing" + std::string(i % 500, '.') + std::to_string(i));
  }
  const SymbolRef revived = lasting.intern("passing.1");
  const KeptSymbol kept("passing..2");
  {
    SymbolScope giver;
    giver.intern("handed on");
    lasting.adopt(giver);
  }
  // New symbols drive the sweep, and then reuse the memory.
  for (int i = 0; i < 2000; ++i) {
    lasting.intern("new" + std::string(i % 500, '.') + std::to_string(i));
    recycleSweptSymbols();
  }
  EXPECT_EQ(findSymbol("passing0"), nullptr);
  for (const SymbolRef* each : {&shared, &std::as_const(adopted), &revived})
    EXPECT_EQ(findSymbol((*each)->text()), *each);
  EXPECT_EQ(findSymbol("passing..2"), kept);
  EXPECT_NE(findSymbol("handed on"), nullptr);
  EXPECT_STREQ(intern("reused")->chars(), "reused");
}

}  // namespace
}  // namespace vm
