// The control-flow graph of a linked method. It gives the basic blocks, with the depth of the operand stack and the
// number of held locks at the start of each. The interpreter and the compiler both build on it.
#pragma once

#include <cstdint>
#include <vector>

#include "vm/analysis/handler_index.h"
#include "vm/classfile/bytecode.h"

namespace vm {

struct StackEffect {
  int pops;
  int pushes;
};
StackEffect stackEffectOf(const Bytecode& at, const ConstantPool& pool);  // in slots

struct BasicBlock {
  static constexpr int kUnreachable = -1;

  int start;
  // Exclusive. A block ends at a branch or before a branch target, but not where an exception handler's range does.
  int end;
  int stackDepth = kUnreachable;
  int monitorDepth = 0;  // counts the lock of a synchronized method
  bool isHandler = false;
  bool isBackwardTarget = false;

  [[nodiscard]] bool isReachable() const { return stackDepth != kUnreachable; }
};

class ControlFlow {
 public:
  explicit ControlFlow(const Method& method);

  [[nodiscard]] const std::vector<BasicBlock>& blocks() const { return blocks_; }  // in bytecode order
  [[nodiscard]] int indexOfBlockAt(int bci) const;

  // Whether the method's frames record each held lock in a slot. That is impossible if the number of held locks depends
  // on the path taken. Such a frame records only the lock of a synchronized method, and model/unframed_locks.h has the
  // rest.
  [[nodiscard]] bool recordsLocks() const { return structured_; }
  // Whether every path also releases its locks before it returns (JVMS 2.11.10). Only such methods can be compiled.
  [[nodiscard]] bool hasStructuredLocking() const { return structured_ && !returnsWhileLocked_; }

  // An interpreter frame's slots are the locals, then this many for locked objects, then the operand stack.
  [[nodiscard]] int monitorSlots() const { return monitorSlots_; }
  [[nodiscard]] int frameSlots() const { return method_.maxLocals + monitorSlots_ + method_.maxStack; }
  [[nodiscard]] int monitorDepthAt(int bci) const;

  [[nodiscard]] const HandlerIndex& handlers() const { return handlers_; }
  // Visits the handlers that an exception at this instruction can reach, in order.
  template <typename Visit>
  void forEachHandlerOf(const Bytecode& at, Visit visit) const {
    if (method_.handlerCount == 0) return;
    // A back edge polls for safepoints, so Thread.stop can throw there.
    bool canThrow = at.info().canThrow;
    at.forEachTarget([&](int target) { canThrow |= target <= at.bci(); });
    if (!canThrow) return;
    for (const ExceptionHandler& handler : handlers_.near(at.bci())) {
      if (!handler.covers(at.bci())) continue;
      visit(handler);
      if (handler.typeIndex == 0) return;
    }
  }

 private:
  void findBlocks();
  void flowThrough(const BasicBlock& block);
  void reach(int bci, int stackDepth, int monitorDepth);

  const Method& method_;
  HandlerIndex handlers_{method_};
  std::vector<BasicBlock> blocks_;
  std::vector<int> worklist_;
  int monitorSlots_ = 0;
  bool structured_ = true;
  bool returnsWhileLocked_ = false;
};

// Says which slots hold a reference just before the instruction at `bci`: first the locals, then the operand stack.
std::vector<bool> referenceSlotsAt(const Method& method, const ControlFlow& flow, int bci);
// The same slots in more detail: Int for an int or float, Long for the first slot of a long or double, Reference, or
// Void for a slot that holds nothing usable.
std::vector<Type> slotTypesAt(const Method& method, const ControlFlow& flow, int bci);

}  // namespace vm
