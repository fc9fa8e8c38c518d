// A VM in miniature, for the inspector to read. Its structures have the real ones' names, but other layouts, and
// only a few of their fields.
#pragma once

#include <cstdint>

namespace vm {

enum class ClassState : uint16_t { Initialized = 700, Loaded };

struct Symbol {
  uint64_t length;
};

struct Loader;

struct Class {
  double padding[3];
  ClassState state;
  Class* nextInLoader;
  uint32_t low : 3, high : 9;
  const Symbol* name;
  Loader* loader;
};

struct Loader {
  Class* firstDefined;
  char padding[100];
  Loader* next;
};

// Flat, as in the releases before a Thread had parts.
struct Thread {
  uint64_t exitSp;
  uint64_t handleTop;
};

}  // namespace vm
