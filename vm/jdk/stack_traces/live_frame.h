// The locals, operands and monitors of a frame, as java.lang.LiveStackFrame gives them.
#pragma once

#include <vector>

#include "vm/model/global_roots.h"
#include "vm/model/result.h"
#include "vm/stack/stack_walker.h"

namespace vm {

class LiveFrame {
 public:
  // Copies a frame that is being visited with Detail::Everything. `handles` must last as long as the copy.
  LiveFrame(const Activation& frame, HandleList& handles);

  // `info` is a LiveStackFrameInfo.
  Result<> describeIn(Thread& thread, Handle<Object> info) const;

 private:
  struct Value {
    bool isReference;
    int64_t bits;
    Handle<Object> reference;
  };

  static std::vector<Value> copy(std::span<const FrameValue> values, HandleList& handles);
  static Result<Ref<Array>> toArray(Thread& thread, const std::vector<Value>& values);

  bool isCompiled_;
  std::vector<Value> locals_;
  std::vector<Value> operands_;
  std::vector<Value> monitors_;
};

}  // namespace vm
