#include "port/locale_text.h"

#include <iconv.h>
#include <langinfo.h>

#include <cstdint>

namespace port {
namespace {

constexpr const char* kJavaEncoding = "UTF-16LE";

// `growth` is the most units of the output that one unit of the input can need.
template <typename Output, typename Input>
std::optional<Output> convert(Input text, const char* from, const char* to, size_t growth) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  Output converted(growth * text.size(), 0);
  char* input = const_cast<char*>(reinterpret_cast<const char*>(text.data()));
  char* output = reinterpret_cast<char*>(converted.data());
  size_t inputLeft = text.size() * sizeof(text[0]);
  size_t outputLeft = converted.size() * sizeof(converted[0]);
  iconv(converter, &input, &inputLeft, &output, &outputLeft);
  iconv_close(converter);
  converted.resize(converted.size() - outputLeft / sizeof(converted[0]));
  return inputLeft == 0 ? std::optional(converted) : std::nullopt;
}

}  // namespace

std::optional<std::u16string> decodeInLocale(std::string_view bytes) {
  return convert<std::u16string>(bytes, nl_langinfo(CODESET), kJavaEncoding, 2);
}

std::optional<std::string> encodeInLocale(std::u16string_view text) {
  return convert<std::string>(text, kJavaEncoding, nl_langinfo(CODESET), 4);
}

}  // namespace port
