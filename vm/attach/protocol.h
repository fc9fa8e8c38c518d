// Version 1 of the attach protocol, which the tools of every JDK speak. A client connects, sends one request, and reads
// the reply until the VM closes the connection.
//
//   request   five strings, each ended by a zero byte: "1", the command, and three arguments, which may be empty
//   reply     a line with the status in decimal, 0 for success, and then the output or the error's message
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <variant>

namespace vm::attach {

constexpr std::string_view kProtocolVersion = "1";
constexpr size_t kMostCommandBytes = 32;
constexpr size_t kMostArgumentBytes = 16384;

struct Request {
  std::string command;
  std::array<std::string, 3> arguments;
};

struct Reply {
  // The JDK's client knows these numbers.
  enum class Status : int8_t { Done = 0, Failed = -1, WrongVersion = 101 };

  static Reply failure(const std::string& message) { return {message + "\n", Status::Failed}; }
  [[nodiscard]] std::string encoded() const;

  std::string text;
  Status status = Status::Done;
};

struct Incomplete {};

// Parses what a client has sent so far. The result is a Reply as soon as those bytes cannot begin a valid request, so
// the caller never has to keep more than the limits above allow.
std::variant<Incomplete, Request, Reply> parseRequest(std::string_view bytes);

}  // namespace vm::attach
