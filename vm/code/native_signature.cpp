#include "vm/code/native_signature.h"

#include <fmt/format.h>

#include <algorithm>

namespace vm {

size_t NativeSignature::stackWords() const {
  size_t words = 0;
  for (const NativeArgument& argument : arguments) {
    if (argument.place.kind == NativePlace::Kind::Stack) words = std::max<size_t>(words, argument.place.index + 1);
  }
  return words;
}

std::string NativeSignature::key() const {
  auto textOf = [](NativePlace place) { return fmt::format("{}.{} ", static_cast<int>(place.kind), place.index); };
  std::string text = fmt::format("{:d}{:d}{:d}{:d}(", isJni, passesClass, isSynchronized, isCritical);
  for (const NativeArgument& argument : arguments) text += static_cast<char>(argument.type) + textOf(argument.place);
  text += {')', static_cast<char>(result)};
  for (const NativePlace place : bufferedResults) text += textOf(place);
  return text;
}

}  // namespace vm
