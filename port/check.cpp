#include "port/check.h"

#include <cstdlib>

#include "port/file.h"
#include "port/limits.h"
#include "port/system.h"

namespace port {

void fatalFormatted(fmt::string_view format, fmt::format_args arguments) {
  writeError("vm: fatal error: " + fmt::vformat(format, arguments) + "\n");
  std::abort();
}

void exhaustedFormatted(fmt::string_view format, fmt::format_args arguments) {
  // One write, since other threads may run out at the same time.
  char text[1024];
  char* end = fmt::format_to(text, "error: ");
  end = fmt::vformat_to_n(end, std::end(text) - end - 1, format, arguments).out;
  end += describeMemoryLimits({end, std::end(text) - 1}).size();
  *end++ = '\n';
  writeError({text, end});
  exitProcess(1);
}

void failCheck(const char* condition, const char* file, int line) {
  fatal("{}:{}: check failed: {}", file, line, condition);
}

}  // namespace port
