// Run-time descriptions of the events and their fields, for traces and agents. hooks/generator writes the table from
// the *_events.h headers.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace hooks {

class Channel;

enum class FieldKind : uint8_t { Bool, Signed, Unsigned, Address, Enum, Text, Thread, Class, Method };

struct EventField {
  const char* name;  // "live.bytes" for a member of a member
  FieldKind kind;
  uint8_t bytes;
  uint16_t offset;
  std::span<const char* const> enumerators;
};

struct EventType {
  const char* name;
  const char* topic;  // "gc" for gc_events.h
  Channel* channel;
  std::span<const EventField> fields;
};

std::span<const EventType> eventTypes();

inline const EventType* findEventType(std::string_view name) {
  for (const EventType& type : eventTypes()) {
    if (type.name == name) return &type;
  }
  return nullptr;
}

}  // namespace hooks
