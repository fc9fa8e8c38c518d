#include "port/escape.h"

#include <fmt/core.h>

#include <bit>

namespace port {
namespace {

// UTF-16 writes a supplementary character as two surrogates, each of which carries 10 of its bits.
constexpr char32_t kFirstHighSurrogate = 0xd800;
constexpr char32_t kFirstLowSurrogate = 0xdc00;
constexpr char32_t kEndOfSurrogates = 0xe000;
constexpr char32_t kFirstSupplementary = 0x10000;
constexpr unsigned kSurrogateBits = 10;
constexpr char32_t kSurrogateMask = (1U << kSurrogateBits) - 1;

constexpr char32_t kReplacement = 0xfffd;

// Decodes one UTF-8 sequence. The leading one bits of the first byte give its length.
char32_t takeCodePoint(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  const int length = std::countl_one(lead);
  if (length == 0) return lead;
  if (length == 1 || length > 4) return kReplacement;
  char32_t code = lead & (0x7fU >> length);
  for (int i = 1; i < length; ++i) {
    if (text.empty() || std::countl_one(static_cast<uint8_t>(text.front())) != 1) return kReplacement;
    code = code << 6 | (text.front() & 0x3f);
    text.remove_prefix(1);
  }
  return code;
}

bool isHighSurrogate(char32_t code) { return code >= kFirstHighSurrogate && code < kFirstLowSurrogate; }
bool isLowSurrogate(char32_t code) { return code >= kFirstLowSurrogate && code < kEndOfSurrogates; }

// Modified UTF-8 encodes the two surrogates of a supplementary character separately (JVMS 4.4.7). This joins them.
char32_t takeCharacter(std::string_view& text) {
  const char32_t high = takeCodePoint(text);
  if (!isHighSurrogate(high) || text.empty()) return high;
  std::string_view rest = text;
  const char32_t low = takeCodePoint(rest);
  if (!isLowSurrogate(low)) return high;
  text = rest;
  return kFirstSupplementary + ((high & kSurrogateMask) << kSurrogateBits | (low & kSurrogateMask));
}

// The production Char of XML 1.0.
bool isAllowedInXml(char32_t code) {
  if (code < ' ') return code == '\t' || code == '\n' || code == '\r';
  return !isHighSurrogate(code) && !isLowSurrogate(code) && code != 0xfffe && code != 0xffff && code <= 0x10ffff;
}

}  // namespace

std::string escapeXml(std::string_view text) {
  constexpr std::string_view kSpecial = "<>&\"'[+";
  std::string escaped;
  while (!text.empty()) {
    const char32_t code = takeCharacter(text);
    if (code >= ' ' && code <= '~' && kSpecial.find(static_cast<char>(code)) == std::string_view::npos) {
      escaped += static_cast<char>(code);
    } else {
      escaped += fmt::format("&#{};", static_cast<uint32_t>(isAllowedInXml(code) ? code : kReplacement));
    }
  }
  return escaped;
}

std::string escapeJson(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    uint32_t code = takeCharacter(text);
    if (code >= ' ' && !isAllowedInXml(code)) code = kReplacement;
    if (code >= ' ' && code <= '~' && code != '"' && code != '\\') {
      escaped += static_cast<char>(code);
    } else if (code < kFirstSupplementary) {
      escaped += fmt::format("\\u{:04x}", code);
    } else {
      escaped +=
          fmt::format("\\u{:04x}\\u{:04x}", kFirstHighSurrogate + ((code - kFirstSupplementary) >> kSurrogateBits),
                      kFirstLowSurrogate + (code & kSurrogateMask));
    }
  }
  return escaped;
}

}  // namespace port
