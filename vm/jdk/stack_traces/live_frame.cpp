#include "vm/jdk/stack_traces/live_frame.h"

#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/known/known.h"
#include "vm/model/global_roots.h"

namespace vm {
namespace {

// The values of LiveStackFrameInfo.mode.
constexpr int32_t kInterpretedMode = 1;
constexpr int32_t kCompiledMode = 2;

// A copy of a slot. Building the result allocates and may move objects, so all references go into handles first.
struct Value {
  bool isReference;
  int64_t bits;
  Handle<Object> reference;
};

// An empty slot reads as zero. Users of LiveStackFrame expect a long or double in the second of its two slots.
std::vector<Value> copy(std::span<const FrameValue> values, HandleList& handles) {
  std::vector<Value> copies(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const auto& [type, slot] = values[i];
    if (type == Type::Reference) copies[i] = {true, 0, handles.hold(Ref<Object>(slot.object()))};
    if (type == Type::Int) copies[i] = {false, slot.as<uint32_t>(), nullptr};
    if (type == Type::Long && i + 1 < values.size()) copies[i + 1].bits = slot.as<int64_t>();
  }
  return copies;
}

Result<Ref<Array>> toArray(Thread& thread, const std::vector<Value>& values) {
  return buildArray(thread, *coreClasses.object, values.size(), [&](size_t i) -> Result<Ref<Object>> {
    if (values[i].isReference) return values[i].reference.get();
    return known::LiveStackFrameInfo::asPrimitive.call<Ref<Object>>(thread, values[i].bits);
  });
}

}  // namespace

Result<> describeLiveFrame(Thread& thread, const FrameCursor& frame, Handle<Object> info) {
  HandleList handles;
  const FrameValues slots = frame.values();
  const std::vector<Value> locals = copy(slots.locals, handles);
  const std::vector<Value> operands = copy(slots.stack, handles);
  std::vector<Value> monitors;
  for (Object* object : frame.monitors()) monitors.push_back({true, 0, handles.hold(Ref<Object>(object))});

  auto fill = [&](KnownField<> field, const std::vector<Value>& values) -> Result<> {
    Ref<Array> array = TRY(toArray(thread, values));
    field.set(info, array);
    return {};
  };
  known::LiveStackFrameInfo::mode.set(info, frame.isCompiled() ? kCompiledMode : kInterpretedMode);
  TRY(fill(known::LiveStackFrameInfo::locals, locals));
  TRY(fill(known::LiveStackFrameInfo::operands, operands));
  return fill(known::LiveStackFrameInfo::monitors, monitors);
}

}  // namespace vm
