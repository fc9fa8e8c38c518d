// A shared library that some helpers call. It is loaded when the compiler first needs one of them, so a program that
// does not make them hot never pays for it. Without the library, the JDK's Java code stays in place.
#pragma once

#include <atomic>
#include <cstdint>

#include "options/values.h"
#include "port/library.h"

namespace vm {
struct Thread;
}

namespace jit {

class OptionalLibrary {
 public:
  enum class Home : uint8_t { System, Jdk };

  // `bindAll` finds the library's functions, and returns false if one is missing.
  constexpr OptionalLibrary(Home home, const char* name, bool (*bindAll)(port::LibraryHandle))
      : home_(home), name_(name), bindAll_(bindAll) {}

  // Returns whether the library can be used. This may be a safepoint.
  bool load(vm::Thread& thread, const options::Values& values);

 private:
  enum class State : uint8_t { Untried, Loading, Usable, Missing };

  Home home_;
  const char* name_;
  bool (*bindAll_)(port::LibraryHandle);
  std::atomic<State> state_ = State::Untried;
};

template <typename Function>
bool bind(port::LibraryHandle library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(port::findSymbol(library, name));
  return function != nullptr;
}

}  // namespace jit
