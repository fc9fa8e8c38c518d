// Reads the JDK's description of a foreign call. The JDK has already applied the C calling convention: it has split
// each struct into words, and chosen a register or stack slot, which it calls a VMStorage, for each.
#pragma once

#include <vector>

#include "vm/code/native_signature.h"
#include "vm/model/object.h"

namespace vm {

// Owns the arrays that its signature points to.
class ForeignSignature {
 public:
  // `arguments` has a VMStorage for each parameter of the MethodType, and `results` one for each result register.
  ForeignSignature(Ref<Object> methodType, Ref<Array> arguments, Ref<Array> results);

  [[nodiscard]] NativeSignature get() const {
    return {.arguments = arguments_, .bufferedResults = bufferedResults_, .result = result_};
  }

 private:
  std::vector<NativeArgument> arguments_;
  std::vector<NativePlace> bufferedResults_;
  Type result_;
};

}  // namespace vm
