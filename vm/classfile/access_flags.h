// The access flags of classes, fields and methods (JVMS 4.1, 4.5 and 4.6). Some bits have two names, because their
// meaning depends on what is being declared.
#pragma once

#include <cstdint>

namespace vm {

struct AccessFlags {
  static constexpr uint16_t kPublic = 0x0001;
  static constexpr uint16_t kPrivate = 0x0002;
  static constexpr uint16_t kProtected = 0x0004;
  static constexpr uint16_t kStatic = 0x0008;
  static constexpr uint16_t kFinal = 0x0010;
  static constexpr uint16_t kSuper = 0x0020;
  static constexpr uint16_t kSynchronized = 0x0020;
  static constexpr uint16_t kVolatile = 0x0040;
  static constexpr uint16_t kBridge = 0x0040;
  static constexpr uint16_t kVarargs = 0x0080;
  static constexpr uint16_t kNative = 0x0100;
  static constexpr uint16_t kInterface = 0x0200;
  static constexpr uint16_t kAbstract = 0x0400;
  static constexpr uint16_t kStrict = 0x0800;
  static constexpr uint16_t kSynthetic = 0x1000;
  static constexpr uint16_t kAnnotation = 0x2000;
  static constexpr uint16_t kEnum = 0x4000;
  static constexpr uint16_t kModule = 0x8000;

  // The bits that have a meaning; the parser drops the others.
  static constexpr uint16_t kClassMask = 0x7631;
  static constexpr uint16_t kFieldMask = 0x50df;
  static constexpr uint16_t kMethodMask = 0x1dff;

  uint16_t bits;

  [[nodiscard]] bool hasAny(uint16_t mask) const { return (bits & mask) != 0; }
  [[nodiscard]] bool isPublic() const { return hasAny(kPublic); }
  [[nodiscard]] bool isPrivate() const { return hasAny(kPrivate); }
  [[nodiscard]] bool isProtected() const { return hasAny(kProtected); }
  [[nodiscard]] bool isPackagePrivate() const { return !hasAny(kPublic | kPrivate | kProtected); }
  [[nodiscard]] bool isStatic() const { return hasAny(kStatic); }
  [[nodiscard]] bool isFinal() const { return hasAny(kFinal); }
  [[nodiscard]] bool isSynchronized() const { return hasAny(kSynchronized); }
  [[nodiscard]] bool isVolatile() const { return hasAny(kVolatile); }
  [[nodiscard]] bool isNative() const { return hasAny(kNative); }
  [[nodiscard]] bool isInterface() const { return hasAny(kInterface); }
  [[nodiscard]] bool isAbstract() const { return hasAny(kAbstract); }
};

}  // namespace vm
