// The events as data. This file includes their headers with a second meaning for the macros of hooks/declarations.h:
// the braces after an event become the body of a lambda, and each field is a statement that records itself.
// It is not named .h, because the DDR blob includes every header in one source file.
#include <sstream>
#include <string>
#include <vector>

namespace hooks::generator {

// A field of a struct, or an enumerator, which has no type.
struct Member {
  std::string type;
  std::string name;
  std::string comment;
  bool isResult = false;
};

struct Definition {
  enum class Kind { Event, Part, Enum };

  Kind kind;
  std::string name;
  std::string comment;
  std::vector<Member> members;

  [[nodiscard]] bool isEnum() const { return kind == Kind::Enum; }
  [[nodiscard]] bool isEvent() const { return kind == Kind::Event; }
};

// The contents of one header.
struct Topic {
  std::string name;
  std::vector<std::string> introduction;  // line by line
  std::vector<Definition> definitions;

  [[nodiscard]] const Definition* find(const std::string& type) const {
    for (const Definition& definition : definitions) {
      if (definition.name == type) return &definition;
    }
    return nullptr;
  }
};

// The declarations fill this in before main runs, in the order in which they are written.
inline std::vector<Topic> declaredTopics;

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

inline bool recordTopic(const char* name, const char* introduction) {
  declaredTopics.push_back({name, split(introduction, '\n')});
  return true;
}

inline bool recordEnum(const char* name, const char* meaning, const char* enumerators) {
  Definition definition{Definition::Kind::Enum, name, meaning};
  for (std::string enumerator : split(enumerators, ',')) {
    std::erase(enumerator, ' ');
    definition.members.push_back({.name = enumerator});
  }
  declaredTopics.back().definitions.push_back(definition);
  return true;
}

// This is an operator and not a function, because the lambda's body follows the macro, which therefore cannot close a
// parenthesis after it.
inline bool operator<<(Definition definition, void (*body)(Definition&)) {
  body(definition);
  declaredTopics.back().definitions.push_back(definition);
  return true;
}

}  // namespace hooks::generator

#define HOOKS_RECORDS_DECLARATIONS
#define HOOKS_JOIN(first, second) first##second
#define HOOKS_RECORD(number) [[maybe_unused]] const bool HOOKS_JOIN(isRecorded, number)
#define HOOKS_STRUCT(kind, Name, text)                                                        \
  HOOKS_RECORD(__COUNTER__) = generator::Definition{generator::Definition::Kind::kind, #Name, text} << \
      [](generator::Definition & definition)

#define HOOKS_TOPIC(name, introduction) HOOKS_RECORD(__COUNTER__) = generator::recordTopic(name, introduction)
#define HOOKS_EVENT(Name, whenItFires) HOOKS_STRUCT(Event, Name, whenItFires)
#define HOOKS_PART(Name, meaning) HOOKS_STRUCT(Part, Name, meaning)
#define HOOKS_ENUM(Name, meaning, ...) HOOKS_RECORD(__COUNTER__) = generator::recordEnum(#Name, meaning, #__VA_ARGS__)
#define HOOKS_FIELD(Type, name, ...) definition.members.push_back({#Type, #name, "" __VA_ARGS__})
#define HOOKS_RESULT(Type, name, ...) \
  definition.members.push_back({#Type, #name, "result" __VA_OPT__(": ") __VA_ARGS__, true})
#define HOOKS_SUM(name, first, second)
#define HOOKS_FIRES_ONCE
#define HOOKS_LAST_AGENT_FIRST definition.comment += " Agents hear it in falling order."
#define HOOKS_TIMED_EVERY(calls) definition.comment += " Its listeners are timed by sample."

// The topics, in the order of the manual. A new header of events needs a line here.
#include "hooks/process_events.h"
#include "hooks/thread_events.h"
#include "hooks/class_events.h"
#include "hooks/method_events.h"
#include "hooks/exception_events.h"
#include "hooks/monitor_events.h"
#include "hooks/allocation_events.h"
#include "hooks/gc_events.h"
#include "hooks/jit_events.h"
#include "hooks/hook_events.h"
