// For the commands whose output the JDK's Java code makes.
#pragma once

#include <span>

#include "vm/commands/command.h"
#include "vm/known/known.h"

namespace vm::commands {

// Calls a static method that returns the output as a byte array.
template <typename... Args>
Result<Answer> answerFrom(Thread& thread, KnownMethod method, const Args&... args) {
  const std::span<char> bytes = TRY(method.call<Ref<Array>>(thread, args...))->template elements<char>();
  return Answer{{bytes.begin(), bytes.end()}};
}

template <const KnownMethod& Method>
Result<Answer> runInJava(Thread& thread, const Arguments& /*arguments*/) {
  return answerFrom(thread, Method);
}

}  // namespace vm::commands
