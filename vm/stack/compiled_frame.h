// A frame of compiled code that has called out.
#pragma once

#include "vm/code/code_cache.h"
#include "vm/model/slot.h"
#include "vm/stack/stack_walker.h"

namespace vm {

// What the stub of a slow path pushes, just below the return address.
struct SavedRegisters {
  uint64_t values[32];  // general, then the low halves of the floating-point ones
  // Set by the runtime to leave the frame and not return into it: where its own return address is.
  uintptr_t leaveSp;
  uint64_t threw;
  const void* handler;

  [[nodiscard]] uintptr_t exitSp() const { return reinterpret_cast<uintptr_t>(this + 1); }
};

class CompiledFrame {
 public:
  // `exitSp` is where the address is that returns into the frame.
  explicit CompiledFrame(uintptr_t exitSp) : exitSp_(exitSp), code_(code_cache::find(pc())) {}

  // False past the oldest frame of a run.
  explicit operator bool() const { return code_ != nullptr; }
  [[nodiscard]] uintptr_t callerExitSp() const { return exitSp_ + sizeof(uintptr_t) + code_->frameBytes; }
  [[nodiscard]] CompiledFrame caller() const { return CompiledFrame(callerExitSp()); }

  [[nodiscard]] uintptr_t pc() const { return *reinterpret_cast<uintptr_t*>(exitSp_); }
  [[nodiscard]] CompiledMethod& code() const { return *code_; }
  [[nodiscard]] const Site& site() const;

  // An eliminated object reads as null.
  [[nodiscard]] Slot read(const ValueLocation& location) const;
  void visitRoots(gc::SlotVisitor& visitor) const;
  [[nodiscard]] Walk visitScopes(ActivationVisitor visit, Detail detail) const;

 private:
  [[nodiscard]] void* addressOf(bool inRegister, size_t index) const;
  [[nodiscard]] std::vector<FrameValue> readValues(Chunk chunk) const;

  uintptr_t exitSp_;
  CompiledMethod* code_;
};

}  // namespace vm
