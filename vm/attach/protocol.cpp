#include "vm/attach/protocol.h"

#include <fmt/format.h>

namespace vm::attach {

std::string Reply::encoded() const { return fmt::format("{}\n{}", static_cast<int>(status), text); }

std::variant<Incomplete, Request, Reply> parseRequest(std::string_view bytes) {
  const std::string opening = std::string(kProtocolVersion) + '\0';
  if (!opening.starts_with(bytes.substr(0, opening.size()))) {
    return Reply{fmt::format("this VM speaks version {} of the attach protocol\n", kProtocolVersion),
                 Reply::Status::WrongVersion};
  }
  if (bytes.size() < opening.size()) return Incomplete{};
  bytes.remove_prefix(opening.size());

  Request request;
  auto& [first, second, third] = request.arguments;
  for (std::string* part : {&request.command, &first, &second, &third}) {
    const bool isCommand = part == &request.command;
    const size_t limit = isCommand ? kMostCommandBytes : kMostArgumentBytes;
    const std::string_view text = bytes.substr(0, bytes.find('\0'));
    if (text.size() > limit)
      return Reply::failure(fmt::format("{} has at most {} bytes", isCommand ? "a command" : "an argument", limit));
    if (text.size() == bytes.size()) return Incomplete{};
    *part = text;
    bytes.remove_prefix(text.size() + 1);
  }
  return request;
}

}  // namespace vm::attach
