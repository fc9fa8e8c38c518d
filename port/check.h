// Ending the process on a broken invariant or for lack of a resource. Bad input is never a reason to use these.
#pragma once

#include <fmt/core.h>

namespace port {

[[noreturn, gnu::cold]] void fatalFormatted(fmt::string_view format, fmt::format_args arguments);
[[noreturn, gnu::cold]] void exhaustedFormatted(fmt::string_view format, fmt::format_args arguments);
[[noreturn, gnu::cold]] void failCheck(const char* condition, const char* file, int line);

// Prints the message to standard error and aborts.
template <typename... Arguments>
[[noreturn, gnu::cold]] void fatal(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fatalFormatted(format, fmt::make_format_args(arguments...));
}

// The system has refused something that the VM cannot go on without. Prints the message, without allocating, and exits
// with status 1: it is no bug, so it leaves no core.
template <typename... Arguments>
[[noreturn, gnu::cold]] void exhausted(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  exhaustedFormatted(format, fmt::make_format_args(arguments...));
}

#ifdef VM_ASSERTIONS
constexpr bool kAssertions = true;
#else
constexpr bool kAssertions = false;
#endif

}  // namespace port

// Checked in every build.
#define VM_CHECK(condition) \
  (__builtin_expect(static_cast<bool>(condition), 1) ? void() : ::port::failCheck(#condition, __FILE__, __LINE__))

// Compiled in every build, evaluated only with `meson configure -Dassertions=true`.
#define VM_ASSERT(condition) (::port::kAssertions ? VM_CHECK(condition) : void())
