#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "ddr/anchor.h"
#include "ddr/dwarf_scanner.h"
#include "ddr/test/sample.h"
#include "port/address_map.h"
#include "port/check.h"

namespace ddr {

void PrintTo(const Field& field, std::ostream* out) { *out << field.type << ' ' << field.name << " @" << field.offset; }

namespace {

const std::vector<Structure> kTiny = {{"P", "", 4, {{"x", "U32", 0}}}, {"J9BuildFlags", "", 0, {}, {{"P", 1}}}};

Blob decoded(std::string_view bytes) {
  std::string error;
  std::optional<Blob> blob = decodeBlob(bytes, error);
  EXPECT_EQ(error, "");
  return blob.value_or(Blob{});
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
    std::string error;
    EXPECT_FALSE(decodeBlob(bytes.substr(0, i), error));
    std::string damaged = bytes;
    damaged[i] = '\xFF';
    bool wasRead = decodeBlob(damaged, error).has_value();
    EXPECT_EQ(wasRead, error.empty());
  }
}

TEST(Scanner, ExplainsAFileWithoutDebugInformation) {
  std::string error;
  EXPECT_FALSE(scanDwarf(SAMPLE_FOLDER "/sample0.ddr", error));
  EXPECT_NE(error, "");
}

TEST(Anchor, LeadsToABlobOfTheRealTypes) {
  Blob blob = decoded(anchor.blobBytes());
  EXPECT_EQ(find(blob, "port__AddressRange").size, sizeof(port::AddressRange));
  EXPECT_EQ(find(blob, "ddr__Anchor").fields.at(4), (Field{"blob", "const U8*", 0x18}));
  const std::vector<Constant> flags = {
      {"J9VM_OPT_USE_OMR_DDR", 1}, {"VM_ASSERTIONS", port::kAssertions}, {"VM_ASSERTIONS_DEFINED", port::kAssertions}};
  EXPECT_EQ(find(blob, "J9BuildFlags").constants, flags);
}

// The sample as the build's compiler describes it, and as clang does if it is installed.
class Sample : public testing::TestWithParam<int> {
 protected:
  static Structure named(const std::string& name) {
    std::ifstream file(SAMPLE_FOLDER "/sample" + std::to_string(GetParam()) + ".ddr");
    return find(decoded(std::string(std::istreambuf_iterator<char>(file), {})), name);
  }
};
INSTANTIATE_TEST_SUITE_P(Compilers, Sample, testing::Range(0, SAMPLE_COUNT));

TEST_P(Sample, FieldsHaveTheCompilersOffsets) {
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

TEST_P(Sample, BitFieldsGiveTheByteOfTheirFirstBit) {
  std::vector<Field> expected = {{"before", "U32", 0}, {"a", "U32:3", 4}, {"b", "U32:7", 4}, {"c", "U32:9", 5}};
  EXPECT_EQ(named("sample__Bits").fields, expected);
}

TEST_P(Sample, ConstantsKeepTheirSign) {
  using Constants = std::vector<Constant>;
  EXPECT_EQ(named("sample__Colour").constants, (Constants{{"kRed", ~0ULL}, {"kGreen", 100}}));
  EXPECT_EQ(named("sample__Constants").constants, (Constants{{"kLimit", 200}}));
  Constants members = named("sample__Node").constants;
  std::ranges::sort(members, {}, &Constant::name);
  EXPECT_EQ(members, (Constants{{"kFanOut", ~3ULL}, {"kNameless", 7}}));
}

TEST_P(Sample, LibraryTypesThatNothingEmbedsAreLeftOut) { EXPECT_EQ(named("std__atomic_flag").name, ""); }

}  // namespace
}  // namespace ddr
