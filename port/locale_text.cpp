#include "port/locale_text.h"

#include <iconv.h>
#include <langinfo.h>

#include <cstdint>

namespace port {

std::optional<std::u16string> decodeInLocale(std::string_view bytes) {
  iconv_t converter = iconv_open("UTF-16LE", nl_langinfo(CODESET));
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::u16string text(2 * bytes.size(), 0);
  char* input = const_cast<char*>(bytes.data());
  char* output = reinterpret_cast<char*>(text.data());
  size_t inputLeft = bytes.size();
  size_t outputLeft = text.size() * sizeof(char16_t);
  iconv(converter, &input, &inputLeft, &output, &outputLeft);
  iconv_close(converter);
  text.resize(text.size() - outputLeft / sizeof(char16_t));
  return inputLeft == 0 ? std::optional(text) : std::nullopt;
}

}  // namespace port
