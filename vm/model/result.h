#pragma once

#include <type_traits>
#include <utility>

namespace vm {

// Stands for any failed Result: a Java exception is pending on the thread.
struct Thrown {};

template <typename T = void>
class [[nodiscard]] Result {
 public:
  Result(Thrown /*thrown*/) : value_(), ok_(false) {}
  template <typename U = T>
  requires std::is_convertible_v<U, T> Result(U&& value)
      : value_(std::forward<U>(value)), ok_(true) {}  // NOLINT(bugprone-forwarding-reference-overload)

  [[nodiscard]] bool failed() const { return !ok_; }
  T value() { return std::move(value_); }  // T() after a failure

 private:
  T value_;
  bool ok_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;  // `return {};` is success
  Result(Thrown /*thrown*/) : ok_(false) {}

  [[nodiscard]] bool failed() const { return !ok_; }
  void value() {}

 private:
  bool ok_ = true;
};

}  // namespace vm

// The value of a Result, or else an early return that passes the exception on.
#define TRY(...)                     \
  __extension__({                    \
    auto tried = (__VA_ARGS__);      \
    if (tried.failed()) [[unlikely]] \
      return ::vm::Thrown{};         \
    tried.value();                   \
  })
