// The settings and subsystems that the whole process shares. The launcher fills them in before it boots the JDK.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gc {
class Heap;
}  // namespace gc

namespace vm {

class ClassServices;
class Compiler;
class EventClassServices;
class InterpreterServices;
class JniServices;

enum class Verification : uint8_t { None, OutsideBootLoader, All };

struct Settings {
  size_t stackBytes = size_t{1} << 20;
  Verification verification = Verification::OutsideBootLoader;
  bool enablePreview = false;
  bool runsFinalizers = true;
  bool recordsStackTraces = true;
  bool showsHiddenFrames = false;
  int maxStackTraceDepth = 1024;  // 0 for no limit
  size_t maxMetadataBytes = SIZE_MAX;
  bool isDebuggable = false;  // see probes/interests.h; fixed before any Java code runs
  // What a redefinition may add and remove: see docs/redefinition.md.
  bool mayChangeMethods = false;
  bool mayChangePrivateMethods = false;
  bool enableContended = true;
  bool restrictContended = true;         // to the boot and platform loaders
  uint32_t contendedPaddingWidth = 128;  // two cache lines, since processors fetch them in pairs

  [[nodiscard]] uint32_t contendedPadding() const { return enableContended ? contendedPaddingWidth : 0; }
  [[nodiscard]] size_t maxTraceFrames() const { return maxStackTraceDepth > 0 ? maxStackTraceDepth : SIZE_MAX; }
};

struct Vm {
  Settings settings;
  gc::Heap* heap = nullptr;

  // The interfaces in upcalls/, through which a lower layer calls a higher one. The launcher sets them before boot.
  Compiler* compiler = nullptr;  // null with -Xint
  ClassServices* classes = nullptr;
  EventClassServices* eventClasses = nullptr;
  InterpreterServices* interpreter = nullptr;
  JniServices* jni = nullptr;
};

extern Vm theVm;

}  // namespace vm
