#include "vm/debugger/frame_locals.h"

#include <algorithm>

#include "vm/analysis/control_flow.h"
#include "vm/analysis/local_variables.h"
#include "vm/model/thread_list.h"

namespace vm {
namespace {

size_t heightOfInnermostScope(const FrameCursor& frame) { return heightOf(FrameCursor(frame.physical())); }

// Compiled code drops a local that has no name and will not be read again, and deoptimisation leaves a zero there.
bool mayHaveBeenDropped(const Method& body, const ControlFlow& flow, int bci, int slot, Slot value) {
  if (body.profile == nullptr || value.bits != 0) return false;
  return variableAt(localVariablesOf(body), body, bci, slot) == nullptr && !nextReadOf(body, flow, bci, slot);
}

}  // namespace

FrameLocals::FrameLocals(const FrameCursor& frame, const DebuggedThread* state) : frame_(frame) {
  if (state == nullptr) return;
  for (const RecoveredFrame& each : state->recovered) {
    if (isFrame(each)) recovered_ = each.state.get();
  }
}

FrameValue FrameLocals::read(size_t slot) const {
  if (recovered_ != nullptr) return recovered_->local(frame_.id().inlineDepth, slot);
  if (frame_.isCompiled()) return frame_.values().locals[slot];
  // In a frame that has not begun, the slots have the types that they have at bci 0.
  const Method& body = frame_.method();
  const Slot value = frame_.local(slot);
  const ControlFlow flow(body);
  if (mayHaveBeenDropped(body, flow, frame_.bci(), static_cast<int>(slot), value)) return {Type::Void, {}};
  return {slotTypesAt(body, flow, frame_.bci())[slot], value};
}

void FrameLocals::write(size_t slot, FrameValue value) {
  if (recovered_ != nullptr) return recovered_->setLocal(frame_.id().inlineDepth, slot, value);
  wakeIfDormant(frame_.physical().thread());
  frame_.physical().record().slots[slot] = value.slot;
}

bool FrameLocals::needsRecovery(size_t slot, bool isWrite) const {
  return frame_.isCompiled() && recovered_ == nullptr && (isWrite || frame_.isEliminated(slot));
}

RecoveredFrame FrameLocals::extract() const {
  const CompiledFrame& compiled = frame_.physical().compiled();
  return {&compiled.code(), heightOfInnermostScope(frame_), std::make_shared<StateExtractor>(compiled)};
}

// Invalid code is never entered, and its frames deoptimise as soon as they run, so a frame with that code has not
// moved.
bool FrameLocals::adopt(RecoveredFrame extracted, DebuggedThread& state) const {
  if (!isFrame(extracted)) return false;
  if (recovered_ == nullptr) state.recovered.push_back(std::move(extracted));
  return true;
}

bool FrameLocals::isFrame(const RecoveredFrame& recovered) const {
  return frame_.isCompiled() && recovered.code == &frame_.physical().compiled().code() &&
         recovered.height == heightOfInnermostScope(frame_);
}

bool canDeoptimize(const FrameCursor& frame) {
  return !frame.isCompiled() || frame.physical().site()->kind != SiteKind::Allocation;
}

}  // namespace vm
