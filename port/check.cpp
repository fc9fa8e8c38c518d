#include "port/check.h"

#include <cstdlib>

#include "port/file.h"
#include "port/system.h"

namespace port {

void fatalFormatted(fmt::string_view format, fmt::format_args arguments) {
  writeError("vm: fatal error: " + fmt::vformat(format, arguments) + "\n");
  std::abort();
}

void exhaustedFormatted(fmt::string_view format, fmt::format_args arguments) {
  char text[1024];
  writeError("error: ");
  writeError({text, fmt::vformat_to_n(text, sizeof text, format, arguments).out});
  writeError("\n");
  exitProcess(1);
}

void failCheck(const char* condition, const char* file, int line) {
  fatal("{}:{}: check failed: {}", file, line, condition);
}

}  // namespace port
