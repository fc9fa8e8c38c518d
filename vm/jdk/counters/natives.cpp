// jdk.internal.perf.Perf, through which the JDK adds counters of its own, and its tools read those of any process.
#include <algorithm>
#include <string>

#include "port/memory.h"
#include "port/time.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/counters/counters.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"

namespace vm::counters {
namespace {

Result<std::string> nameOfNewCounter(Thread& thread, Handle<Object> name, int32_t variability, int32_t units) {
  if (!name) return raiseNullPointer(thread);
  if (variability < static_cast<int32_t>(Variability::Constant) ||
      variability > static_cast<int32_t>(Variability::Variable))
    return raise(thread, errors::kIllegalArgument, "{} is no variability of a performance counter", variability);
  if (units < static_cast<int32_t>(Units::None) || units > static_cast<int32_t>(Units::Hertz))
    return raise(thread, errors::kIllegalArgument, "{} is no unit of a performance counter", units);
  return toModifiedUtf8(name);
}

// `add` puts the counter in the table. Without a table, or room in it, the counter works but no tool sees it.
Result<Ref<Object>> newCounter(Thread& thread, const std::string& name, std::string_view initial, size_t bytes,
                               FunctionRef<void*(CounterTable&)> add) {
  void* value = nullptr;
  bool isTaken = false;
  withTable([&](CounterTable& table) {
    isTaken = table.has(name);
    if (!isTaken) value = add(table);
  });
  if (isTaken) return raise(thread, errors::kIllegalArgument, "the performance counter {} exists already", name);
  if (value == nullptr) {
    value = port::allocateZeroed(bytes, port::MemoryCategory::Other);
    if (value == nullptr) return raiseOutOfMemory(thread, "no native memory for a performance counter");
    initial.copy(static_cast<char*>(value), bytes);
  }
  return newDirectBuffer(thread, value, static_cast<int64_t>(bytes));
}

Result<Ref<Object>> createLong(Thread& thread, Handle<Object> /*perf*/, Handle<Object> nameObject, int32_t variability,
                               int32_t units, int64_t value) {
  const std::string name = TRY(nameOfNewCounter(thread, nameObject, variability, units));
  return newCounter(thread, name, {reinterpret_cast<const char*>(&value), sizeof value}, sizeof value,
                    [&](CounterTable& table) -> void* {
                      return table.addNumber(name, static_cast<Units>(units), static_cast<Variability>(variability),
                                             value);
                    });
}

Result<Ref<Object>> createByteArray(Thread& thread, Handle<Object> /*perf*/, Handle<Object> nameObject,
                                    int32_t variability, int32_t units, Handle<Array> value, int32_t maxLength) {
  if (!value) return raiseNullPointer(thread);
  const std::string name = TRY(nameOfNewCounter(thread, nameObject, variability, units));
  if (static_cast<Units>(units) != Units::String || static_cast<Variability>(variability) == Variability::Monotonic)
    return raise(thread, errors::kIllegalArgument, "an array of bytes must be a constant or variable string");
  const size_t capacity = std::max(maxLength, 0);
  const std::string text(value->elements<char>().data(), std::min<size_t>(value->length, capacity));
  return newCounter(thread, name, text, capacity + 1, [&](CounterTable& table) -> void* {
    return table.addText(name, static_cast<Variability>(variability), text, capacity).data();
  });
}

Result<Ref<Object>> attach(Thread& thread, Handle<Object> /*perf*/, int32_t processId) {
  const OrProblem<std::span<uint8_t>> memory = mapTable(processId);
  if (memory.failed()) {
    return raise(thread, errors::kIllegalArgument, "cannot read the performance counters of process {}: {}", processId,
                 memory.problem().text());
  }
  Result<Ref<Object>> buffer = newDirectBuffer(thread, memory->data(), std::ssize(*memory));
  if (buffer.failed()) unmapTable(*memory);
  return buffer;
}

// The user's name is only a hint of where to look.
Result<Ref<Object>> attachInMode(Thread& thread, Handle<Object> perf, Handle<Object> /*user*/, int32_t processId,
                                 int32_t mode) {
  constexpr int32_t kReadOnly = 0;
  if (mode != kReadOnly && processId != 0)
    return raise(thread, errors::kIllegalArgument, "another process's performance counters can only be read");
  return attach(thread, perf, processId);
}

// Only the JDK's cleaner calls this, with a buffer that `attach` made.
void detach(Thread& /*thread*/, Handle<Object> /*perf*/, Handle<Object> buffer) {
  unmapTable({reinterpret_cast<uint8_t*>(known::Buffer::address.get(buffer)),
              static_cast<size_t>(known::Buffer::capacity.get(buffer))});
}

int64_t ticks(Object* /*perf*/) { return process.uptimeNanos(); }
int64_t ticksPerSecond(Object* /*perf*/) { return port::kNanosPerSecond; }

}  // namespace

void bindNatives(NativeTable& natives) {
  constexpr auto kPerf = "jdk/internal/perf/Perf";
  natives.bind<createLong>(kPerf, "createLong");
  natives.bind<createByteArray>(kPerf, "createByteArray");
  natives.bind<attachInMode>(kPerf, "attach", kOnly17);
  natives.bind<attach>(kPerf, "attach0", kSince21);
  natives.bind<detach>(kPerf, "detach");
  natives.bindLeaf<ticks>(kPerf, "highResCounter");
  natives.bindLeaf<ticksPerSecond>(kPerf, "highResFrequency");
}

}  // namespace vm::counters
