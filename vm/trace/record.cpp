#include "vm/trace/record.h"

#include <fmt/core.h>

#include <cstring>

#include "port/escape.h"
#include "port/file.h"
#include "port/thread.h"
#include "port/time.h"
#include "vm/model/class.h"
#include "vm/model/thread.h"
#include "vm/runtime/process.h"

namespace vm::trace {
namespace {

using hooks::FieldKind;

constexpr size_t kNameBytes = 128;
// This is a plain array so that it has no destructor. A thread that JNI detaches as it exits makes its last records
// after the destructors of thread-local variables have run.
constinit thread_local char startingName[kNameBytes] = {};

const char* nameOfThisThread() {
  const Thread* thread = Thread::currentOrNull();
  if (thread != nullptr && thread->identity.internalName != nullptr) return thread->identity.internalName;
  // A thread that is older than the trace has the kernel's name for it, because a listener may not read the heap.
  if (startingName[0] == '\0' && process.hasBooted && thread != nullptr && thread->javaThread != nullptr) {
    const std::string name = port::readFile("/proc/thread-self/comm").value_or("?");
    nameThisThread(name.substr(0, name.find('\n')).c_str());
  }
  return startingName[0] != '\0' || process.hasBooted ? startingName : "main";
}

std::string textOf(const hooks::EventField& field, uint64_t bits) {
  switch (field.kind) {
    case FieldKind::Bool:
      return bits != 0 ? "true" : "false";
    case FieldKind::Signed:
      return std::to_string(field.bytes == sizeof(int32_t) ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits));
    case FieldKind::Unsigned:
      return std::to_string(bits);
    case FieldKind::Address:
      return fmt::format("{:#x}", bits);
    case FieldKind::Enum:
      return field.enumerators[bits];
    case FieldKind::Text:
      return bits == 0 ? "" : reinterpret_cast<const char*>(bits);
    case FieldKind::Class:
      return reinterpret_cast<const Class*>(bits)->externalName();
    case FieldKind::Method:
      return reinterpret_cast<const Method*>(bits)->qualifiedName();
    case FieldKind::Thread:
      break;
  }
  const auto* thread = reinterpret_cast<const Thread*>(bits);
  return thread == nullptr || thread == Thread::currentOrNull() ? "" : std::to_string(thread->identity.osId);
}

}  // namespace

void nameThisThread(const char* name) {
  startingName[std::string_view(name).copy(startingName, sizeof(startingName) - 1)] = '\0';
}

Record::Record(const hooks::EventType& type, const void* event)
    : type(type),
      uptimeNanos(process.uptimeNanos()),
      osThread(Thread::currentOrNull() != nullptr ? Thread::current().identity.osId : port::currentThreadId()),
      threadName(nameOfThisThread()) {
  for (const hooks::EventField& field : type.fields) {
    uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(event) + field.offset, field.bytes);
    if (std::string text = textOf(field, bits); !text.empty()) fields.push_back({&field, bits, std::move(text)});
  }
}

// A name may contain any character, so values are escaped to keep each record on one line.
std::string Record::fieldsText() const {
  std::string text;
  for (const Field& field : fields) {
    const char* quote = field.type->kind == FieldKind::Text ? "\"" : "";
    text +=
        fmt::format("{0}{1}={2}{3}{2}", text.empty() ? "" : " ", field.type->name, quote, port::escapeJson(field.text));
  }
  return text;
}

std::string Record::line() const {
  return fmt::format("{}.{:06} {} \"{}\" {}{}{}\n", uptimeNanos / port::kNanosPerSecond,
                     uptimeNanos % port::kNanosPerSecond / 1000, osThread, port::escapeJson(threadName), type.name,
                     fields.empty() ? "" : " ", fieldsText());
}

}  // namespace vm::trace
