// Describes a call between Java and C as plain data: where each argument goes, and what must happen round the call.
// JNI derives a signature from a method's descriptor, and the foreign function API gets one from the JDK. The
// interpreter reads the signature at each call, and the compiler turns it into a stub.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "vm/classfile/descriptor.h"

namespace vm {

constexpr bool isFloating(Type type) { return type == Type::Float || type == Type::Double; }

struct NativePlace {
  enum class Kind : uint8_t {
    // The places of the C calling convention. `index` counts the argument or result registers of that kind, or the
    // words on the stack.
    Integer,
    Float,
    Stack,
    // The arguments of a downcall that are meant for the VM.
    Function,       // the address to call
    ReturnBuffer,   // where to store a struct that is returned in two registers
    CapturedState,  // where to store errno
    FloatCount,     // how many floating-point registers a variadic call uses
    Offset,         // is added to the previous argument, which is an array or null
  };

  Kind kind;
  uint16_t index = 0;

  // The room that a result register takes in a return buffer. The JDK expects a whole vector register.
  [[nodiscard]] size_t bufferBytes() const { return kind == Kind::Float ? 16 : 8; }
};

struct NativeArgument {
  Type type;
  NativePlace place;
};

struct NativeSignature {
  // One for each Java argument, with the receiver. JNI passes a reference as a local reference, and a downcall passes
  // the object's address.
  std::span<const NativeArgument> arguments;
  std::span<const NativePlace> bufferedResults;  // empty unless a struct is returned in two registers
  Type result = Type::Void;
  bool isJni = false;        // the first integer register is the JNIEnv*
  bool passesClass = false;  // the second is the class of a static JNI method
  bool isSynchronized = false;
  bool isCritical = false;  // the thread stays Running, so no object moves, and the function must not call back

  [[nodiscard]] size_t stackWords() const;
  // Printable text that is equal for two signatures only if they are equal.
  [[nodiscard]] std::string key() const;
};

// The arguments of a C function, and after the call its results.
struct NativeRegisters {
  static constexpr size_t kIntegers = 6;
  static constexpr size_t kFloats = 8;

  std::array<uint64_t, kIntegers> integers;
  std::array<uint64_t, kFloats> floats;
  uint64_t* stack;

  // The place must be one of the C calling convention.
  [[nodiscard]] uint64_t& operator[](NativePlace place) {
    if (place.kind == NativePlace::Kind::Stack) return stack[place.index];
    return place.kind == NativePlace::Kind::Float ? floats[place.index] : integers[place.index];
  }
};

// Does the work of a C function that the VM has made at run time.
using UpcallHandler = void (*)(void* data, NativeRegisters& registers);

}  // namespace vm
