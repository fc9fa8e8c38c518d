// One firing of any event, with its fields as text.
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

  // On the firing thread. Empty texts are left out, and so is that thread itself.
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
  const char* threadName;  // empty if the thread is older than the trace
  std::vector<Field> fields;
};

// A Java thread's name cannot be read in the middle of a collection, so records use this one.
void nameThisThread(const char* name);

}  // namespace vm::trace
