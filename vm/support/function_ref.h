// FunctionRef passes a lambda to a function that is not a template, without the allocation that std::function may make.
#pragma once

#include <type_traits>
#include <utility>

namespace vm {

template <typename Signature>
class FunctionRef;

// A FunctionRef does not own its callable, so use it only as a parameter and never store it.
template <typename R, typename... Args>
class FunctionRef<R(Args...)> {
 public:
  template <typename F>
  requires(!std::is_same_v<std::remove_cvref_t<F>, FunctionRef>)
      FunctionRef(F&& callable)  // NOLINT(bugprone-forwarding-reference-overload): the constraint excludes copies
      : callable_(const_cast<void*>(static_cast<const void*>(&callable))), invoke_([](void* target, Args... args) -> R {
          return (*static_cast<std::remove_reference_t<F>*>(target))(std::forward<Args>(args)...);
        }) {}

  R operator()(Args... args) const { return invoke_(callable_, std::forward<Args>(args)...); }

 private:
  void* callable_;
  R (*invoke_)(void*, Args...);
};

}  // namespace vm
