// The methods of the JDK that the VM implements itself, with no JNI transition. They take precedence over libraries
// and over RegisterNatives.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "vm/calls/calls.h"
#include "vm/known/tables/releases.h"

namespace vm {

// These templates derive two things from a C++ function's type: the letters that are matched against a Java method's
// descriptor, and an adapter that unpacks the argument slots.
namespace binding {

template <typename T>
constexpr char letterOf() {
  if constexpr (std::is_void_v<T>)
    return 'V';
  else if constexpr (std::is_same_v<T, bool>)
    return 'Z';
  else if constexpr (std::is_same_v<T, int8_t>)
    return 'B';
  else if constexpr (std::is_same_v<T, uint16_t>)
    return 'C';
  else if constexpr (std::is_same_v<T, int16_t>)
    return 'S';
  else if constexpr (std::is_same_v<T, int32_t>)
    return 'I';
  else if constexpr (std::is_same_v<T, int64_t>)
    return 'J';
  else if constexpr (std::is_same_v<T, float>)
    return 'F';
  else if constexpr (std::is_same_v<T, double>)
    return 'D';
  else
    return 'L';
}

template <typename T>
struct Unwrap {
  using Value = T;
};
template <typename T>
struct Unwrap<Result<T>> {
  using Value = T;
};

// A reference argument becomes a Handle that points to the argument's own slot, which the collector already updates.
template <typename T>
T argument(Slot* slot) {
  if constexpr (std::is_class_v<T>)
    return T(reinterpret_cast<Object**>(slot));
  else
    return slot->as<T>();
}

template <typename R, typename... Args>
struct Signature {
  using Value = typename Unwrap<R>::Value;
  static constexpr char kLetters[] = {letterOf<Args>()..., letterOf<Value>(), 0};

  template <typename F>
  static Slot apply(F function, Slot* slots) {
    auto call = [&]<size_t... I>(std::index_sequence<I...>) {
      return function(argument<Args>(slots + kOffsets[I])...);
    };
    constexpr std::index_sequence_for<Args...> kIndexes;
    if constexpr (std::is_void_v<Value>)
      return static_cast<void>(call(kIndexes)), Slot{};
    else if constexpr (std::is_same_v<R, Value>)
      return toSlot(call(kIndexes));
    else
      return toSlot(call(kIndexes).value());
  }

 private:
  static constexpr auto kOffsets = [] {
    std::array<int, sizeof...(Args) + 1> offsets{0, kSlotWidth<Args>...};
    for (size_t i = 1; i < offsets.size(); ++i) offsets[i] += offsets[i - 1];
    return offsets;
  }();
};

template <typename R, typename... Args>
Signature<R, Args...> signatureOf(R (*)(Thread&, Args...));
template <typename R, typename... Args>
Signature<R, Args...> signatureOfLeaf(R (*)(Args...));

}  // namespace binding

class NativeTable {
 public:
  struct Implementation {
    const char* letters;  // the receiver, the parameters and the result, with L for every reference
    NativeFunction function;
    void* leaf;

    [[nodiscard]] bool fits(std::string_view descriptor, bool isStatic) const;
  };

  struct Binding {
    const char* className;  // both names must be literals
    const char* name;
    Implementation implementation;
  };

  NativeTable() = default;
  // For a class's own registerNatives, at any time. Each binding then goes straight to that class's methods.
  explicit NativeTable(Class& loaded) : loaded_(&loaded) {}

  // The function takes Thread&, then the receiver unless the method is static, then the parameters: primitives, or
  // Handles that may be null. It returns a primitive, a Ref or void, bare or in a Result. It runs in a HandleScope.
  // The method must be native, or a constructor, in each of `releases`.
  template <auto Function>
  void bind(const char* className, const char* name, Releases releases = kSince17) {
    using Signature = decltype(binding::signatureOf(Function));
    NativeFunction adapter = [](Thread& thread, Slot* slots) {
      return Signature::apply([&](auto... args) { return Function(thread, args...); }, slots);
    };
    add({className, name, {Signature::kLetters, adapter, nullptr}}, releases);
  }

  // Binds a leaf, which is a function that cannot throw, block or collect, and so needs no frame. It takes raw Object*
  // and Array* pointers, and no Thread&. Compiled code calls it directly. The method must be native, and the function
  // must use no raw address.
  template <auto Function>
  void bindLeaf(const char* className, const char* name, Releases releases = kSince17) {
    add({className, name, kLeaf<Function>}, releases);
  }

  // A leaf for an intrinsic. It may replace a method that has bytecode, and the row gives its effects.
  template <auto Function>
  void bindLeaf(Intrinsic intrinsic) {
    attach(intrinsic, kLeaf<Function>);
  }

  [[nodiscard]] static const Implementation* leafOf(Intrinsic intrinsic);  // null if it has none
  [[nodiscard]] static std::span<const Binding> bindings();
  [[nodiscard]] static bool matches(const Binding& binding, const Method& method);
  // Called whenever the boot loader defines a class. This also tells each method which intrinsic it is.
  static void bindMethodsOf(Class& type);

 private:
  template <auto Function>
  static Slot callLeaf(Thread& /*thread*/, Slot* slots) {
    const port::NoSafepointScope noSafepoint;
    return decltype(binding::signatureOfLeaf(Function))::apply(Function, slots);
  }

  template <auto Function>
  static inline const Implementation kLeaf{decltype(binding::signatureOfLeaf(Function))::kLetters, callLeaf<Function>,
                                           reinterpret_cast<void*>(Function)};

  void add(const Binding& binding, Releases releases);
  void attach(Intrinsic intrinsic, const Implementation& leaf);

  Class* loaded_ = nullptr;
};

}  // namespace vm
