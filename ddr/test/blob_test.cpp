#include <gtest/gtest.h>

#include <algorithm>

#include "ddr/compare.h"
#include "ddr/generator/dwarf_scanner.h"
#include "ddr/generator/merge.h"
#include "ddr/generator/type_names.h"
#include "ddr/test/sample.h"
#include "port/address_map.h"
#include "port/check.h"
#include "port/file.h"

namespace ddr {

void PrintTo(const Field& field, std::ostream* out) { *out << field.type << ' ' << field.name << " @" << field.offset; }

namespace {

const std::vector<Structure> kTiny = {{"P", "", 4, {{"x", "U32", 0}}}, {"J9BuildFlags", "", 0, {}, {{"P", 1}}}};

Blob decoded(std::string_view bytes) {
  OrProblem<Blob> blob = decodeBlob(bytes);
  EXPECT_EQ(blob.problem().text(), "");
  return std::move(blob).value_or(Blob{});
}

Structure find(const Blob& blob, const std::string& name) {
  auto found = std::ranges::find(blob.structures, name, &Structure::name);
  return found == blob.structures.end() ? Structure{} : *found;
}

TEST(Blob, EncodesTheDocumentedBytes) {
  const uint32_t words[] = {1, 0x010801, 64, 28, 2, 10, ~0U, 4, 1, 0, 0, 4, 0, 14, ~0U, 0, 0, 1, 10, 1, 0};
  using namespace std::string_literals;
  std::string strings = "\1\0x\0\3\0U32\0\1\0P\0\14\0J9BuildFlags"s;
  EXPECT_EQ(encodeBlob(kTiny), std::string(reinterpret_cast<const char*>(words), sizeof words) + strings);
}

TEST(Blob, DecodesWhatItEncoded) { EXPECT_EQ(decoded(encodeBlob(kTiny)).structures, kTiny); }

TEST(Blob, PrintsStructuresInNameOrder) {
  std::string text = formatBlob(decoded(encodeBlob(kTiny)));
  EXPECT_NE(text.find("    3:        a [1] P\n"), text.npos);
  EXPECT_TRUE(
      text.ends_with(" Constant name: P\n  value: 1\n\nStruct name: P\n no superName\n sizeOf: 4\n fieldCount: 1\n"
                     " constCount: 0\n Field declaredName: x\n  declaredType: U32\n  offset: 0\n"))
      << text;
}

TEST(Blob, EveryTruncationIsRefusedAndEveryDamagedByteIsReadOrExplained) {
  std::string bytes = encodeBlob(kTiny);
  for (size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_TRUE(decodeBlob(bytes.substr(0, i)).failed());
    std::string damaged = bytes;
    damaged[i] = '\xFF';
    const OrProblem<Blob> blob = decodeBlob(damaged);
    EXPECT_NE(blob.failed(), blob.problem().text().empty());
  }
}

TEST(Compare, ReportsEachKindOfDifferenceTypeByType) {
  const Blob actual{.structures = {{"b", "Base", 8, {{"moved", "U8", 1}, {"next", "q*", 4}, {"extra", "U8", 0}}},
                                   {"Flags", "", 0, {}, {{"ON", 0}, {"EXTRA", 1}}},
                                   {"Same", "", 4},
                                   {"New", "", 4}}};
  const Blob expected{.structures = {{"b", "", 16, {{"moved", "U8", 2}, {"next", "struct b*", 4}, {"gone", "U8", 0}}},
                                     {"Flags", "", 0, {}, {{"ON", 1}, {"GONE", 1}}},
                                     {"Same", "", 4},
                                     {"Old", "", 4}}};
  EXPECT_EQ(describeDifferences(actual, actual), "");
  EXPECT_EQ(describeDifferences(actual, expected), R"(Type: Flags
  constant EXTRA is unexpected
  constant GONE is missing
  constant ON is 0; expected 1
Type: New
  type is unexpected
Type: Old
  type is missing
Type: b
  size is 8; expected 16
  superclass is Base; expected none
  field extra is unexpected
  field gone is missing
  offset of moved is 1; expected 2
  type of next is q*; expected struct b*
)");
}

TEST(Superset, HasNamesAndTypesOnly) {
  const Blob blob{.structures = {{"a__B", "a__Base", 16, {{"pos.x", "const struct a::C*", 8}}, {{"kMax", 3}}}}};
  EXPECT_EQ(formatSuperset(blob), "S|a$B|a$BPointer|a$Base\nC|kMax\nF|pos$x|pos.x|const a$C*|const a$C*\n");
}

TEST(TypeNames, AreTheSameFromBothCompilers) {
  for (const char* name : {"span<long unsigned int const, 4>", "span<const unsigned long, 4UL>"})
    EXPECT_EQ(canonicalName(name), "span<const unsigned long, 4>");
  for (const char* name : {"F<void(a::B<int> const&, char* const*)>", "F<void (const a::B<int> &, char *const *)>"})
    EXPECT_EQ(canonicalName(name), "F<void(const a::B<int>&, char*const*)>");
  EXPECT_EQ(canonicalName("A<B<int [2]>::C, (E)-1 >"), "A<B<int[2]>::C, (E)-1>");
}

TEST(Merge, RefusesTwoLayoutsOfOneName) {
  MergedStructures merged;
  EXPECT_EQ(merged.add({"P", "", 8, {{"x", "U32", 0}}, {{"k", 1}}}).text(), "");
  EXPECT_EQ(merged.add({"P", "", 8, {}, {{"other", 2}}}).text(), "");
  EXPECT_EQ(merged.add({"P", "", 4}).text(), "its size is 4, and elsewhere 8");
  EXPECT_EQ(merged.add({"P", "", 8, {{"x", "U32", 4}}}).text(), "x is at 4, and elsewhere at 0");
  EXPECT_EQ(merged.add({"P", "", 8, {}, {{"k", 3}}}).text(), "k is 3, and elsewhere 1");
  EXPECT_EQ(merged.sorted().at(0).constants.size(), 2U);
}

TEST(Scanner, ExplainsAFileThatIsNoObject) { EXPECT_TRUE(scanDwarf(SAMPLE_FOLDER "/sample.ddr").problem()); }

Structure named(const std::string& name, const std::string& file = "sample.ddr") {
  return find(decoded(port::readFile(SAMPLE_FOLDER "/" + file).value_or("")), name);
}

TEST(RealBlob, HasHeadersPrivateTypesAndFlags) {
  EXPECT_EQ(named("port__AddressRange", "../vm.ddr").size, sizeof(port::AddressRange));
  EXPECT_EQ(named("ddr__Anchor", "../vm.ddr").fields.at(4), (Field{"blob", "const U8*", 0x18}));
  EXPECT_EQ(named("vm__monitors_cpp__Bucket", "../vm.ddr").fields.size(), VM_HAS_DEBUG_INFORMATION ? 4U : 0U);
  const std::vector<Constant> flags = named("J9BuildFlags", "../vm.ddr").constants;
  for (const char* flag : {"VM_ASSERTIONS", "VM_ASSERTIONS_DEFINED"})
    EXPECT_EQ(std::ranges::count(flags, Constant{flag, port::kAssertions}), 1);
}

TEST(Sample, WhatIsPrivateIsNamedAfterItsFile) {
  const std::string file = "private_sample.ddr";
  EXPECT_EQ(named("sample__private_sample_cpp__Hidden", file).fields.at(2), (Field{"high", "U8:5", 8}));
  EXPECT_EQ(named("sample__private_sample_cpp__Constants", file).constants.at(0), (Constant{"kPrivateLimit", ~8ULL}));
  EXPECT_EQ(named("sample__Outer__Later", file).fields.at(1), (Field{"value", "I32", 4}));
}

TEST(Sample, OnlyIntegerMacrosThatAreDefinedAreConstants) {
  const std::vector<Constant> expected = {{"SAMPLE_MASK", 15}, {"SAMPLE_NEGATIVE", ~1ULL}, {"SAMPLE_SHIFT", 4}};
  EXPECT_EQ(named("sample_h__Constants").constants, expected);
}

TEST(Sample, FieldsHaveTheCompilersOffsets) {
  using sample::Node;
  Structure node = named("sample__Node");
  EXPECT_EQ(node.size, sizeof(Node));
  EXPECT_EQ(node.superclass, "sample__Base");
  ASSERT_FALSE(node.fields.empty());
  EXPECT_TRUE(node.fields.back().type.starts_with("class std::span<int"));
  node.fields.pop_back();
  std::vector<Field> expected = {
      {"extra", "I16", offsetof(Node, extra)},
      {"count", "U16", offsetof(Node, count)},
      {"text", "const U8*", offsetof(Node, text)},
      {"next", "struct sample::Node*", offsetof(Node, next)},
      {"table", "void**", offsetof(Node, table)},
      {"callback", "void*", offsetof(Node, callback)},
      {"grid", "I32[][]", offsetof(Node, grid)},
      {"colour", "enum sample::Colour", offsetof(Node, colour)},
      {"inner", "class sample::Node::Inner", offsetof(Node, inner)},
      {"position.x", "float", offsetof(Node, position)},
      {"flag", "bool", offsetof(Node, flag)},
      {"raw", "U8", offsetof(Node, raw)},
      {"state", "volatile U32", offsetof(Node, state)},
  };
  EXPECT_EQ(node.fields, expected);
  EXPECT_EQ(named("sample__Node__Inner").size, sizeof(Node::Inner));
}

TEST(Sample, BitFieldsGiveTheByteOfTheirFirstBit) {
  std::vector<Field> expected = {{"before", "U32", 0}, {"a", "U32:3", 4},     {"b", "U32:7", 4},
                                 {"c", "U32:9", 5},    {"flag", "bool:1", 6}, {"colour", "enum sample::Colour:8", 7}};
  EXPECT_EQ(named("sample__Bits").fields, expected);
}

TEST(Sample, ConstantsKeepTheirSign) {
  using Constants = std::vector<Constant>;
  EXPECT_EQ(named("sample__Colour").constants, (Constants{{"kRed", ~0ULL}, {"kGreen", 100}}));
  EXPECT_EQ(named("sample__Constants").constants, (Constants{{"kLimit", 200}}));
  Constants members = named("sample__Node").constants;
  std::ranges::sort(members, {}, &Constant::name);
  Constants expected = {{"kFanOut", ~3ULL}};
#ifndef __clang__  // which does not describe a nameless enum that nothing uses
  expected.push_back({"kNameless", 7});
#endif
  EXPECT_EQ(members, expected);
}

TEST(Sample, LibraryTypesThatNothingEmbedsAreLeftOut) { EXPECT_EQ(named("std__atomic_flag").name, ""); }

}  // namespace
}  // namespace ddr
