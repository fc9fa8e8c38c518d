// Debian has fmt only as a shared library, which would also load the shared C++ library at every start. Linking this
// file gives an executable its own copy of the two functions that the headers call.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace port {

[[gnu::used]] constexpr std::string (*kFormat)(fmt::string_view, fmt::format_args) = fmt::vformat;
[[gnu::used]] constexpr auto* kFormatTo = fmt::detail::vformat_to<char>;

}  // namespace port
