#include "vm/stack/frame_cursor.h"

#include "vm/stack/interpreted_frame.h"

namespace vm {
namespace {

std::vector<Object*> objectsAmong(const std::vector<FrameValue>& values) {
  std::vector<Object*> objects;
  for (const auto& [type, slot] : values) {
    if (type == Type::Reference && slot.object() != nullptr) objects.push_back(slot.object());
  }
  return objects;
}

}  // namespace

bool FrameCursor::enterCompiledFrame() {
  const Site* site = physical_.site();
  if (site != nullptr && site->scope == 0) return false;
  scope_ = site != nullptr ? debugInfo().scope(site->scope) : Scope{.method = physical_.compiled().code().method};
  return true;
}

FrameId FrameCursor::id() const {
  if (!isCompiled()) return {reinterpret_cast<uintptr_t>(&physical_.record()), 0};
  uint32_t depth = 0;
  for (Chunk caller = scope_.caller; caller != 0; caller = debugInfo().scope(caller).caller) ++depth;
  return {physical_.compiled().callerExitSp(), depth};
}

std::vector<Object*> FrameCursor::monitors() const {
  if (isCompiled()) return objectsAmong(physical_.compiled().readValues(scope_.monitors));
  return objectsLockedBy(physical_.thread(), physical_.record());
}

Slot FrameCursor::local(size_t index) const {
  if (isCompiled()) return physical_.compiled().readValues(scope_.locals)[index].slot;
  return physical_.record().slots[index];
}

std::vector<Object*> FrameCursor::localReferences() const {
  if (isCompiled()) return objectsAmong(physical_.compiled().readValues(scope_.locals));
  return hasBegun() ? localReferencesOf(physical_.record()) : std::vector<Object*>();
}

FrameValues FrameCursor::values() const {
  const CompiledFrame& compiled = physical_.compiled();
  if (isCompiled()) return {compiled.readValues(scope_.locals), compiled.readValues(scope_.stack)};
  return hasBegun() ? allValuesOf(physical_.thread(), physical_.record()) : FrameValues();
}

}  // namespace vm
