// How a function tells its caller that it failed, and why. Every layer uses both types, so they are in no namespace.
//
//   Problem check();            if (Problem problem = check()) return problem;
//   OrProblem<Heap> create();   OrProblem<Heap> heap = create();
//                               if (heap.failed()) return heap.problem();
//
// A pending Java exception is a different thing: see vm::Result.
#pragma once

#include <optional>
#include <string>
#include <utility>

// Why something failed, in words for the user. A Problem with no text means success, and is false.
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

// A value, or the Problem that prevented it. It does not convert to bool, because a true Problem is a failure while a
// true std::optional is a success, and a reader could not tell which was meant.
template <typename T>
class [[nodiscard]] OrProblem {
 public:
  OrProblem(T value) : value_(std::move(value)) {}
  OrProblem(Problem problem) : problem_(std::move(problem)) {}

  [[nodiscard]] bool failed() const { return !value_.has_value(); }
  // Has no text if there is a value.
  const Problem& problem() const { return problem_; }

  [[nodiscard]] T value_or(T fallback) && { return std::move(value_).value_or(std::move(fallback)); }
  // Using the value of a failure ends the process.
  T& operator*() { return *operator->(); }
  const T& operator*() const { return *operator->(); }
  T* operator->() { return failed() ? (__builtin_trap(), nullptr) : &*value_; }
  const T* operator->() const { return const_cast<OrProblem*>(this)->operator->(); }

 private:
  std::optional<T> value_;
  Problem problem_;
};
