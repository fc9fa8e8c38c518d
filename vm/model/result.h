// How C++ code propagates a Java exception. The VM is built without C++ exceptions, so a function that may throw stores
// the exception in Thread::pendingException and returns a failed Result. TRY passes the failure to the caller.
#pragma once

#include <type_traits>
#include <utility>

namespace vm {

// Converts to a failed Result of any type. Return it only when an exception is pending on the thread.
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

// Evaluates to the value of a Result. If the Result has failed, it returns from the enclosing function instead.
#define TRY(...)                     \
  __extension__({                    \
    auto tried = (__VA_ARGS__);      \
    if (tried.failed()) [[unlikely]] \
      return ::vm::Thrown{};         \
    tried.value();                   \
  })
