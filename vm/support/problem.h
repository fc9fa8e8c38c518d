#pragma once

#include <string>
#include <utility>

namespace vm {

// Why something failed, in words for the user. No text means success: `if (Problem problem = check()) return problem;`
class [[nodiscard]] Problem {
 public:
  Problem() = default;
  Problem(std::string text) : text_(std::move(text)) {}
  Problem(const char* text) : text_(text) {}

  explicit operator bool() const { return !text_.empty(); }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace vm
