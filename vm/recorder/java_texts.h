// Reads the strings that the JDK passes to the recorder.
#pragma once

#include <string>

#include "vm/model/object.h"
#include "vm/runtime/strings.h"

namespace vm::recorder {

// In modified UTF-8. Null counts as empty.
inline std::string textOf(Ref<Object> string) { return string ? toModifiedUtf8(string) : ""; }

// An array of strings as one text, with a line feed after each.
inline std::string linesOf(Ref<Array> lines) {
  std::string text;
  for (int32_t i = 0; i < lines->length; ++i) text += textOf(lines->load(i)) + '\n';
  return text;
}

}  // namespace vm::recorder
