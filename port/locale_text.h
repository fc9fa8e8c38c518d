// Text that the system hands over in the encoding of the locale, such as a command line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace port {

// Uses the locale that setlocale has chosen. Returns nothing if the bytes are no text in its encoding.
[[nodiscard]] std::optional<std::u16string> decodeInLocale(std::string_view bytes);
// Returns nothing if that encoding lacks one of the characters.
[[nodiscard]] std::optional<std::string> encodeInLocale(std::u16string_view text);

}  // namespace port
