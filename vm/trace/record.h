// A trace record: one firing of any event, with its fields converted to text.
#pragma once

#include <string>
#include <vector>

#include "hooks/event_types.h"
#include "hooks/hooks.h"

namespace vm::trace {

struct Record {
  struct Field {
    const hooks::EventField* type;
    uint64_t bits;
    std::string text;
  };

  // Call this on the thread that fires the event. It leaves out fields whose text is empty, and a field that names the
  // firing thread.
  Record(const hooks::EventType& type, const void* event);

  template <typename Event>
  [[nodiscard]] bool is() const {
    return type.channel == &hooks::Hooks::channel<Event>;
  }
  [[nodiscard]] std::string fieldsText() const;  // kind=Scavenge reason="System.gc()"
  [[nodiscard]] std::string line() const;        // with the time, the thread and a newline

  const hooks::EventType& type;
  int64_t uptimeNanos;
  int32_t osThread;
  const char* threadName;  // empty if the thread started before the trace did
  std::vector<Field> fields;
};

// Saves a copy of the current thread's name for its records. The name in the java.lang.Thread cannot be read in the
// middle of a collection.
void nameThisThread(const char* name);

}  // namespace vm::trace
