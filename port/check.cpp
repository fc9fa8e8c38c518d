#include "port/check.h"

#include <cstdlib>

#include "port/file.h"

namespace port {

void fatalFormatted(fmt::string_view format, fmt::format_args arguments) {
  writeError("vm: fatal error: " + fmt::vformat(format, arguments) + "\n");
  std::abort();
}

void failCheck(const char* condition, const char* file, int line) {
  fatal("{}:{}: check failed: {}", file, line, condition);
}

}  // namespace port
