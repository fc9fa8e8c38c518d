#include "vm/recorder/encoding.h"

#include <algorithm>
#include <climits>

#include "vm/runtime/strings.h"

namespace vm::recorder {
namespace {

constexpr int kBitsPerByte = 7;
constexpr uint8_t kMoreFollows = 0x80;
constexpr size_t kLongSizeBytes = 4;

// The first byte of a string.
constexpr char kNull = 0;
constexpr char kEmpty = 1;
constexpr char kUtf8 = 3;
constexpr char kChars = 4;

}  // namespace

void putNumber(std::string& out, uint64_t number) {
  for (size_t count = 0; number >= kMoreFollows && count < sizeof(number); ++count, number >>= kBitsPerByte)
    out += static_cast<char>(number | kMoreFollows);
  out += static_cast<char>(number);
}

void putBigEndian(std::string& out, uint64_t number, size_t bytes) {
  while (bytes-- > 0) out += static_cast<char>(number >> (bytes * CHAR_BIT));
}

void putNullString(std::string& out) { out += kNull; }

// The readers know only standard UTF-8. That agrees with the VM's modified UTF-8 on ASCII, and other text goes as
// chars.
void putString(std::string& out, std::string_view utf8) {
  // The JDK can read an empty string in another form as null.
  if (utf8.empty()) return out.push_back(kEmpty);
  if (std::ranges::all_of(utf8, [](unsigned char byte) { return byte <= SCHAR_MAX; })) {
    out += kUtf8;
    putNumber(out, utf8.size());
    out += utf8;
    return;
  }
  const std::u16string chars = decodeUtf8(utf8);
  out += kChars;
  putNumber(out, chars.size());
  for (const char16_t each : chars) putNumber(out, each);
}

size_t bytesOfSize(size_t bodyBytes) { return bodyBytes + 1 < kMoreFollows ? 1 : kLongSizeBytes; }

void putEvent(std::string& out, std::string_view body) {
  size_t bytesLeft = bytesOfSize(body.size());
  for (size_t size = bytesLeft + body.size(); bytesLeft-- > 0; size >>= kBitsPerByte)
    out += static_cast<char>(size % kMoreFollows | (bytesLeft > 0 ? kMoreFollows : 0));
  out += body;
}

}  // namespace vm::recorder
