// The events, as their headers define them. Each has one definition, from which come its C form, its entry in the
// table of hooks/event_types.h and its line in the manual.
#pragma once

#include <string>
#include <vector>

namespace hooks::generator {

// Of a struct, or with no type of an enum.
struct Member {
  std::string type;
  std::string name;
  std::string comment;
};

struct Definition {
  std::string name;
  std::string comment;
  std::string underlyingType;  // if it is an enum
  std::vector<Member> members;
  bool isPart = false;  // the type of another's member

  [[nodiscard]] bool isEnum() const { return !underlyingType.empty(); }
  [[nodiscard]] bool isEvent() const { return !isEnum() && !isPart; }
};

// One header.
struct Topic {
  std::string name;
  std::vector<std::string> introduction;  // the lines of its first comment
  std::vector<Definition> definitions;

  [[nodiscard]] const Definition* find(const std::string& type) const;
};

// A type that an event's member may have, besides its topic's own.
struct BasicType {
  const char* cpp;
  const char* c;
  const char* kind;  // a FieldKind
};
const BasicType* findBasicType(const std::string& cpp);

// Throws a std::runtime_error that names the line if the header has anything that C cannot express.
Topic readTopic(const std::string& path);

}  // namespace hooks::generator
