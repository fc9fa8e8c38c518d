// The notation in which hooks/*_events.h declare events. An event is declared once, like this:
//
//   HOOKS_EVENT(ClassLinked, "A class has been verified and linked.") {
//     HOOKS_FIELD(const vm::Class*, type, "an optional note for the agents' header");
//   };
//
// In the VM the macros below make a plain struct of that. hooks/generator/definitions.inc gives them a second meaning,
// which records the declaration as data. The agents' C header, the table that traces read and docs/events.md are
// written from that data.
#pragma once

#include <cstddef>
#include <cstdint>

// Events may point to these, though this layer knows nothing else of them.
namespace vm {
struct Class;
struct Method;
struct Thread;
enum class JavaStatus : int32_t;
}  // namespace vm

#ifndef HOOKS_RECORDS_DECLARATIONS

// Opens a header. -Xtrace:events= takes the topic's name for all of the events that follow.
#define HOOKS_TOPIC(name, introduction) static_assert(true)
#define HOOKS_EVENT(Name, whenItFires) struct Name
// A struct or an enum that is the type of a field.
#define HOOKS_PART(Name, meaning) struct Name
#define HOOKS_ENUM(Name, meaning, ...) enum class Name : uint8_t { __VA_ARGS__ }

#define HOOKS_FIELD(Type, name, ...) Type name
// A field that listeners may change.
#define HOOKS_RESULT(Type, name, ...) Type name
// A member function, which only C++ sees.
#define HOOKS_SUM(name, first, second) \
  [[nodiscard]] size_t name() const { return first + second; }

// These three set the traits that hooks/hooks.h describes.
#define HOOKS_FIRES_ONCE static constexpr bool kFiresOnce = true
#define HOOKS_LAST_AGENT_FIRST static constexpr bool kLastAgentFirst = true
#define HOOKS_TIMED_EVERY(calls) static constexpr uint8_t kTimedEvery = calls

#endif
