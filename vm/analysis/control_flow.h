// The basic blocks of a linked method, with the depth of the operand stack and of locking at the start of each.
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
  int end;  // exclusive. Blocks end at branches and their targets, but not where a handler's range does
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

  // False if the depth of locking depends on the path. Such a method's frames record only its own lock.
  [[nodiscard]] bool recordsLocks() const { return structured_; }
  // If not, the method must stay interpreted.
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
    // Thread.stop arrives at back edges.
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

// Which locals, and then which slots of the operand stack, hold a reference before the instruction at `bci`.
std::vector<bool> referenceSlotsAt(const Method& method, const ControlFlow& flow, int bci);
// The same slots in more detail: Int for an int or float, Long for the first slot of a long or double, Reference, or
// Void for a slot that holds nothing usable.
std::vector<Type> slotTypesAt(const Method& method, const ControlFlow& flow, int bci);

}  // namespace vm
