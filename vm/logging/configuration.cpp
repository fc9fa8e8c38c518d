#include "vm/logging/configuration.h"

#include <fmt/core.h>

#include <algorithm>

namespace vm::logging {
namespace {

OrProblem<std::string> parseOutputName(std::string_view text) {
  constexpr std::string_view kFile = "file=";
  if (text.empty()) return std::string("stdout");
  if (text == "stdout" || text == "stderr" || text.starts_with('#')) return std::string(text);
  if (text.starts_with(kFile)) {
    text.remove_prefix(kFile.size());
  } else if (text.find('=') < text.find('"')) {
    return Problem(fmt::format("'{}' is no output; there are stdout, stderr and file=PATH", text));
  }
  if (text.size() >= 2 && text.front() == '"' && text.back() == '"') text = text.substr(1, text.size() - 2);
  if (text.empty()) return Problem("file= needs a path after it");
  return fmt::format("{}{}", kFile, text);
}

}  // namespace

OrProblem<Request> splitRequest(std::string_view text) {
  Request request;
  std::string* const parts[] = {&request.what, &request.output, &request.decorators, &request.options};
  size_t part = 0;
  bool isQuoted = false;
  for (const char letter : text) {
    isQuoted ^= letter == '"';
    if (letter != ':' || isQuoted) {
      *parts[part] += letter;
    } else if (++part == std::size(parts)) {
      return Problem("it has at most four parts: WHAT:OUTPUT:DECORATORS:OPTIONS");
    }
  }
  return isQuoted ? OrProblem<Request>(Problem("it has a quote that is not closed")) : request;
}

OrProblem<Configuration> parseRequest(const Request& request) {
  const OrProblem<Selection> selection = Selection::parse(request.what);
  const OrProblem<std::string> output = parseOutputName(request.output);
  const OrProblem<Decorators> decorators = parseDecorators(request.decorators);
  const OrProblem<Rotation> rotation = parseRotation(request.options);
  for (const Problem& problem : {selection.problem(), output.problem(), decorators.problem(), rotation.problem()}) {
    if (problem) return problem;
  }
  return Configuration{*selection, *output, *decorators, *rotation};
}

}  // namespace vm::logging
