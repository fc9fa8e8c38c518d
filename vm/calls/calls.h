// Calls a Java method from C++, and converts between C++ values and slots.
#pragma once

#include <type_traits>

#include "vm/model/class.h"
#include "vm/model/thread.h"
#include "vm/model/vm.h"
#include "vm/upcalls/interpreter_services.h"

namespace vm {

// A Java value is passed as a Ref, a Handle, nullptr, bool, int8_t, uint16_t (for char), int16_t, int32_t, int64_t,
// float or double. A Slot may stand for any value that is one slot wide.
template <typename T>
constexpr int kSlotWidth = std::is_same_v<T, int64_t> || std::is_same_v<T, double> ? 2 : 1;

template <typename T>
Slot toSlot(const T& value) {
  if constexpr (std::is_same_v<T, Slot>)
    return value;
  else if constexpr (std::is_null_pointer_v<T>)
    return {};
  else if constexpr (std::is_arithmetic_v<T> || std::is_pointer_v<T>)
    return Slot::of(value);
  else
    return Slot::of(value.operator->());
}

template <typename T>
T fromSlot(Slot slot) {
  if constexpr (std::is_void_v<T>)
    return;
  else if constexpr (std::is_same_v<T, Slot>)
    return slot;
  else if constexpr (std::is_arithmetic_v<T> || std::is_pointer_v<T>)
    return slot.as<T>();
  else
    return T(slot.as<decltype(T().get())>());
}

inline Result<Slot> callWithSlots(Thread& thread, Method& method, const Slot* arguments) {
  Slot result = theVm.interpreter->invoke(thread, method, arguments);
  if (thread.hasException()) return Thrown{};
  return result;
}

// Runs exactly this method. For a virtual call, use selectMethod first. For a static method, call initializeClass
// first.
template <typename R = void, typename... Args>
Result<R> call(Thread& thread, Method& method, const Args&... args) {
  Slot slots[(kSlotWidth<Args> + ... + 1)] = {};
  [[maybe_unused]] Slot* next = slots;
  ((*next = toSlot(args), next += kSlotWidth<Args>), ...);
  [[maybe_unused]] Slot result = TRY(callWithSlots(thread, method, slots));
  if constexpr (std::is_void_v<R>)
    return {};
  else
    return fromSlot<R>(result);
}

}  // namespace vm
