// HotSpot's -XX:CompileCommand, with which JMH and some servers steer the compiler method by method.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "port/problem.h"

namespace vm {
struct Method;
}

namespace jit {

enum class Command : uint8_t { Exclude, CompileOnly, Inline, DontInline, Blackhole, Print };

// A set of options::Values holds one of these.
class Commands {
 public:
  // Takes a line such as "dontinline,java.lang.String::indexOf".
  Problem add(std::string_view line);
  Problem add(Command command, std::string_view pattern);

  [[nodiscard]] bool hasAny(Command command) const { return (given_ >> static_cast<int>(command) & 1) != 0; }
  [[nodiscard]] bool has(Command command, const vm::Method& method) const {
    return hasAny(command) && search(command, method);
  }

  // The lines with which HotSpot confirms the commands, up to the first that is `quiet`.
  [[nodiscard]] const std::string& confirmations() const { return confirmations_; }

 private:
  struct Rule {
    Command command;
    // A name may start and end with *, for any text.
    std::string className;  // with slashes
    std::string methodName;
    std::string descriptorStart;
  };

  [[nodiscard]] bool search(Command command, const vm::Method& method) const;

  std::vector<Rule> rules_;
  uint32_t given_ = 0;  // a bit for each Command that has a rule
  bool isQuiet_ = false;
  std::string confirmations_;
};

}  // namespace jit
