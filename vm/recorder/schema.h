// The types of events and constants, as the running JDK declares them.
//
// Each release numbers its types differently, and some add fields. The JDK reads them from a resource of its module
// jdk.jfr, and describes them in every recording. The VM reads the same resource, so that it needs only their names.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "port/problem.h"

namespace vm::recorder {

struct Layout;

struct FieldLayout {
  std::string name;
  const Layout* type;
  bool isConstant;  // the field holds the key of a constant of its type, and not the value itself
  bool isArray;
};

struct Layout {
  enum class Form : uint8_t { Number, Byte, Float, Double, String, Struct };

  std::string name;
  int64_t id;
  Form form;
  bool isEvent;
  bool hasThread;  // these two say which of the standard fields an event has
  bool hasStackTrace;
  std::vector<FieldLayout> fields;  // of a Struct, in the order of the recording, with the standard ones
};

// Any thread may call this. Only the first call reads the resource.
Problem loadSchema();
// Null if this JDK has no such type. loadSchema must have succeeded.
const Layout* findLayout(std::string_view name);
bool isEventOfJdksVm(int64_t id);
// For a type that every release has.
const Layout& layoutOf(std::string_view name);

}  // namespace vm::recorder
