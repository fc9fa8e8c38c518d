// Parses a request for a log, whether it comes from -Xlog or from a tool.
#pragma once

#include "vm/logging/output.h"

namespace vm::logging {

struct Configuration {
  Selection selection;
  std::string output;  // stdout, stderr, file=PATH, or # and the number of an output that exists
  Decorators decorators;
  Rotation rotation;
};

// Splits the text after "-Xlog:" at the colons that are not in quotes.
OrProblem<Request> splitRequest(std::string_view text);
OrProblem<Configuration> parseRequest(const Request& request);

}  // namespace vm::logging
