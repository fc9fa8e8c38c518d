// Reads a frame of compiled code that is stopped at a call. Frames have a fixed size and no frame pointer:
//
//   lower addresses   [ return address into this frame ] [ frameBytes of slots ] [ return address into the caller ]
//                     ^ exitSp                                                   ^ callerExitSp()
#pragma once

#include "vm/code/code_cache.h"
#include "vm/model/slot.h"
#include "vm/stack/frame_values.h"

namespace vm {

// The registers that the stub of a slow path saves, just below the return address.
struct SavedRegisters {
  uint64_t values[32];  // general, then the low halves of the floating-point ones
  // The runtime sets this to make the stub leave the compiled frame instead of returning into it. It is the address of
  // that frame's own return address.
  uintptr_t leaveSp;
  uint64_t threw;
  const void* handler;

  [[nodiscard]] uintptr_t exitSp() const { return reinterpret_cast<uintptr_t>(this + 1); }
};

Type frameTypeOf(const ValueLocation& location);  // as in FrameValue

class CompiledFrame {
 public:
  // `exitSp` points to the return address that leads back into the frame.
  explicit CompiledFrame(uintptr_t exitSp) : exitSp_(exitSp), code_(code_cache::find(pc())) {}
  CompiledFrame(uintptr_t exitSp, CompiledMethod* code) : exitSp_(exitSp), code_(code) {}
  // The frame of `code` whose own return address lies at `callerExitSp`. If it has not called out, `pc` means nothing.
  static CompiledFrame below(uintptr_t callerExitSp, CompiledMethod& code) {
    return {callerExitSp - code.frameBytes - sizeof(uintptr_t), &code};
  }

  // False if the address returns into no compiled method, as happens past the oldest frame of a run.
  explicit operator bool() const { return code_ != nullptr; }
  [[nodiscard]] uintptr_t callerExitSp() const { return exitSp_ + sizeof(uintptr_t) + code_->frameBytes; }

  [[nodiscard]] uintptr_t pc() const { return *reinterpret_cast<uintptr_t*>(exitSp_); }
  [[nodiscard]] CompiledMethod& code() const { return *code_; }
  [[nodiscard]] const Site& site() const;

  // An eliminated object reads as null.
  [[nodiscard]] Slot read(const ValueLocation& location) const;
  [[nodiscard]] std::vector<FrameValue> readValues(Chunk chunk) const;
  void visitRoots(gc::SlotVisitor& visitor) const { visitRoots(site(), visitor); }
  void visitRoots(const Site& ownSite, gc::SlotVisitor& visitor) const;

 private:
  [[nodiscard]] void* addressOf(bool inRegister, size_t index) const;

  uintptr_t exitSp_;
  CompiledMethod* code_;
};

}  // namespace vm
