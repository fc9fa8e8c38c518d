// Makes a method's debug info while a back end writes its code: for each place where the frame can stop, where the
// values of the node's frame state are, and which registers and slots hold references.
#pragma once

#include "jit/codegen/machine_code.h"
#include "jit/regalloc/allocation.h"

namespace jit {

class SiteRecorder {
 public:
  SiteRecorder(const Allocation& allocation, MachineCode& code) : allocation_(allocation), code_(code) {}

  // `offset` is that of the return address, or of the byte after the start of an instruction that may fault.
  void recordSite(const Node* node, uint32_t offset, vm::SiteKind kind, Reason reason = Reason::Uncounted);
  // For profilers: the code from `offset` on is charged to the origin.
  void beginPosition(Origin* origin, uint32_t offset) {
    if (origin == nullptr || origin == origin_) return;
    endPosition(offset);
    origin_ = origin;
  }
  // Puts the debug info in the MachineCode, whose instructions end at `offset`.
  void finish(uint32_t offset);

 private:
  vm::ValueLocation describe(Node* value);
  void recordScopes(const FrameState* state, uint8_t flags);
  vm::Chunk recordOrigin(Origin* origin);
  void endPosition(uint32_t offset);

  const Allocation& allocation_;
  MachineCode& code_;
  Recorder recorder_;
  Origin* origin_ = nullptr;  // of the code being written

  // Of the current site. They are members so that their memory is reused.
  const Node* node_ = nullptr;
  std::vector<vm::ValueLocation> values_;
  std::vector<vm::FrameRoot> roots_;
  std::vector<const ObjectState*> objects_;  // the eliminated objects that have been named so far
};

}  // namespace jit
