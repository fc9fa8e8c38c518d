#include "vm/interpreter/state_extractor.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "gc/heap.h"
#include "port/check.h"
#include "port/signals.h"
#include "vm/model/class.h"
#include "vm/model/vm.h"
#include "vm/threads/monitors.h"

namespace vm {

using Kind = ValueLocation::Kind;

StateExtractor::StateExtractor(const CompiledFrame& frame) {
  const Site& site = frame.site();
  const DebugInfo& info = frame.code().debugInfo;
  auto readAll = [&](Chunk chunk) {
    std::vector<Value> values;
    for (const ValueLocation& location : info.values(chunk)) values.push_back(read(frame, location));
    return values;
  };
  for (Chunk chunk = site.scope; chunk != 0; chunk = scopes_.back().scope.caller) {
    const Scope scope = info.scope(chunk);
    scopes_.push_back({scope, readAll(scope.locals), readAll(scope.stack), readAll(scope.monitors)});
  }
  std::reverse(scopes_.begin(), scopes_.end());
  for (EliminatedObject& description : info.objects(site.objects)) {
    std::vector<Value> fields;
    fields.reserve(description.fields.size());
    for (const EliminatedObject::Field& field : description.fields) fields.push_back(read(frame, field.value));
    objects_.push_back({std::move(description), std::move(fields), nullptr});
  }
}

StateExtractor::Value StateExtractor::read(const CompiledFrame& frame, const ValueLocation& location) {
  const Slot bits = frame.read(location);
  if (location.type != ValueType::Reference || bits.bits == 0) return {location, bits, nullptr};
  return {location, {}, handles_.hold(Ref<Object>(bits.object()))};
}

Slot StateExtractor::slotOf(const Value& value) const {
  if (value.location.kind == Kind::Eliminated) return Slot::of(objects_[value.location.payload].reference.operator->());
  return value.reference ? Slot::of(value.reference.operator->()) : value.bits;
}

// Returns the cached box that valueOf would return, or null if valueOf would allocate. The cache holds consecutive
// values, so the index is the value minus that of the first box, computed in the width of the field.
Ref<Object> StateExtractor::cachedBox(const RebuiltObject& box) {
  const EliminatedObject::Field& field = box.description.fields[0];
  const Ref<Array> cache = Ref<Object>(box.fields[1].reference.operator->()).as<Array>();
  const size_t bytes = size_t{1} << field.sizeShift;
  uint64_t least = 0;
  std::memcpy(&least, &cache->load(0)->at<char>(field.offset), bytes);
  const uint64_t index = (box.fields[0].bits.bits - least) & (~uint64_t{0} >> (64 - 8 * bytes));
  return index < static_cast<uint64_t>(cache->length) ? cache->load(index) : nullptr;
}

Ref<Object> StateExtractor::allocate(Thread& thread, Class& type, int32_t length) {
  const size_t bytes = type.isArray() ? gc::Array::sizeFor(length, type.elementShift) : type.instanceSize;
  // Deoptimisation must not fail, so a full heap is allowed to exceed its limit. After one failure the remaining
  // objects skip the normal attempt, which would only collect again.
  gc::Object* memory = isHeapFull_ ? nullptr : theVm.heap->allocate(thread, bytes);
  isHeapFull_ = memory == nullptr;
  if (isHeapFull_) memory = theVm.heap->allocateBeyondLimit(thread, bytes);
  if (memory == nullptr) port::exhausted("the system has no memory for the objects of a frame that deoptimises");
  memory->shapeAddress = lowAddress(&type);
  if (type.isArray()) static_cast<gc::Array*>(memory)->length = length;
  return Ref<Object>(static_cast<Object*>(memory));
}

void StateExtractor::rebuildObjects(Thread& thread) {
  if (std::exchange(isRebuilt_, true)) return;
  // Allocate every object before filling in any, because the objects may refer to each other in cycles.
  for (RebuiltObject& object : objects_) {
    const Ref<Object> cached = object.description.isBox() ? cachedBox(object) : nullptr;
    // A cached box needs no stores. A new box gets its value, but not the pseudo-field that holds the cache.
    if (object.description.isBox()) object.fields.resize(cached ? 0 : 1);
    Class& type = *fromLowAddress<Class>(object.description.classAddress);
    object.reference = handles_.hold(cached ? cached : allocate(thread, type, object.description.length));
  }
  for (const RebuiltObject& object : objects_) {
    const Class& type = object.reference->type();
    const bool holdsBooleans = type.isArray() && type.elementType() == Type::Boolean;
    for (size_t i = 0; i < object.fields.size(); ++i) {
      const EliminatedObject::Field& field = object.description.fields[i];
      Slot slot = slotOf(object.fields[i]);
      if (holdsBooleans) slot.bits &= 1;  // as bastore does; a lane of a vector mask has all its bits set
      if (field.value.type == ValueType::Reference) {
        object.reference->storeReference(field.offset, Ref<Object>(slot.object()));
      } else {
        std::memcpy(&object.reference->at<char>(field.offset), &slot.bits, size_t{1} << field.sizeShift);
      }
    }
  }
}

// Only a debugger can have shown the objects to another thread, so this does not block otherwise.
void StateExtractor::takeElidedLocks(Thread& thread) {
  for (const RecoveredScope& scope : scopes_) {
    for (const Value& monitor : scope.monitors) {
      if (monitor.location.kind == Kind::Eliminated) enterMonitor(thread, Ref<Object>(slotOf(monitor).object()));
    }
  }
}

FrameValue StateExtractor::local(size_t scope, size_t index) const {
  const Value& value = scopes_[scope].locals[index];
  return {frameTypeOf(value.location), slotOf(value)};
}

void StateExtractor::setLocal(size_t scope, size_t index, FrameValue value) {
  Value& local = scopes_[scope].locals[index];
  if (value.type == Type::Reference) {
    local = {{Kind::Constant, ValueType::Reference}, {}, handles_.hold(Ref<Object>(value.slot.object()))};
  } else {
    local = {{Kind::Constant, value.type == Type::Long ? ValueType::Long : ValueType::Int}, value.slot, nullptr};
  }
}

std::vector<ExecutionState> StateExtractor::states() {
  size_t count = 0;
  for (const RecoveredScope& scope : scopes_) count += scope.locals.size() + scope.stack.size() + scope.monitors.size();
  slots_.clear();
  // The states point into slots_, so it must not be reallocated.
  slots_.reserve(count);
  auto add = [&](const std::vector<Value>& values) {
    for (const Value& value : values) slots_.push_back(slotOf(value));
    return std::span<const Slot>(slots_).last(values.size());
  };
  std::vector<ExecutionState> states;
  states.reserve(scopes_.size());
  for (const RecoveredScope& each : scopes_) {
    states.push_back(
        {each.scope.method, static_cast<int>(each.scope.bci), add(each.locals), add(each.monitors), add(each.stack)});
  }
  return states;
}

std::string StateExtractor::describe(const Value& value) const {
  const Slot slot = slotOf(value);
  const int64_t payload = value.location.payload;
  std::string text;
  switch (value.location.type) {
    case ValueType::Int:
      text = fmt::format("int {}", slot.as<int32_t>());
      break;
    case ValueType::Long:
      text = fmt::format("long {}", slot.as<int64_t>());
      break;
    case ValueType::Float:
      text = fmt::format("float {}", slot.as<float>());
      break;
    case ValueType::Double:
      text = fmt::format("double {}", slot.as<double>());
      break;
    case ValueType::Reference:
      text = slot.bits == 0 ? "null" : slot.object()->type().externalName();
      break;
  }
  switch (value.location.kind) {
    case Kind::Dead:
      return "dead";
    case Kind::Constant:
      return text + ", a constant";
    case Kind::Stack:
      return fmt::format("{}, from [rsp+{}]", text, payload);
    case Kind::Eliminated:
      return fmt::format("{}, rebuilt as object {}", text, payload);
    case Kind::Register:
      break;
  }
  constexpr int kFirstXmmRegister = 16;
  if (payload < kFirstXmmRegister) return fmt::format("{}, from {}", text, port::kRegisterNames[payload]);
  return fmt::format("{}, from xmm{}", text, payload - kFirstXmmRegister);
}

std::string StateExtractor::describe() const {
  std::string text;
  auto list = [&](const char* what, const std::vector<Value>& values) {
    for (size_t i = 0; i < values.size(); ++i) text += fmt::format("    {} {}: {}\n", what, i, describe(values[i]));
  };
  for (const RecoveredScope& each : scopes_) {
    text += fmt::format("  {} at bci {}\n", each.scope.method->qualifiedName(), each.scope.bci);
    list("local", each.locals);
    list("stack", each.stack);
    list("monitor", each.monitors);
  }
  for (size_t i = 0; i < objects_.size(); ++i) {
    text += fmt::format("  object {}\n", i);
    list("field", objects_[i].fields);
  }
  return text;
}

}  // namespace vm
