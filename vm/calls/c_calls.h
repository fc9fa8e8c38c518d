// Calls between the VM and C functions whose signature is known only at run time, without generating code. The
// interpreter always uses these, and with -Xint nothing else exists.
#pragma once

#include <memory>

#include "vm/code/native_signature.h"

namespace vm {

// A call passes at least this many words on the stack, so NativeRegisters::stack must have room for them. A function
// ignores those that it does not need.
constexpr size_t kLeastStackWords = 4;

// Calls the function with the arguments in `registers`, and leaves its results there.
void callC(const NativeSignature& signature, size_t stackWords, void* function, NativeRegisters& registers);

// A C function that passes its arguments to a handler.
class CClosure {
 public:
  // Returns null if there is no memory.
  static std::unique_ptr<CClosure> make(const NativeSignature& signature, UpcallHandler handler, void* data);

  CClosure() = default;
  virtual ~CClosure() = default;
  CClosure(const CClosure&) = delete;
  CClosure& operator=(const CClosure&) = delete;

  [[nodiscard]] virtual void* function() const = 0;
};

}  // namespace vm
