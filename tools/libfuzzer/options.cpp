// Fuzzes the parsing of options: each input is tried as an argument file, as the words of a command line, and as the
// text of an environment variable.
#include "vm/launcher/options.h"

#include "jit/options.h"
#include "port/check.h"

namespace {

using namespace vm;
using namespace vm::launcher;

std::string variable;

void parse(const Words& words, Environment environment) {
  ParsedOptions parsed = parseOptions(words, environment);
  // This call also links the compiler's sub-options into the fuzzer.
  if (!parsed.problem) VM_CHECK(jit::optionsFrom(parsed.values).tier >= 0);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string_view text(reinterpret_cast<const char*>(data), size);
  Words words = splitArgumentFile(text);
  // These would make the parser open whatever path the fuzzer has made up. Quotes may break up a flag's name.
  const std::string unquoted =
      joinWith(' ', words) + joinWith(' ', splitVariable(text).value_or(Words())) + std::string(text);
  for (const std::string_view opensFile : {"@", "*", "File", "Flags"}) {
    if (unquoted.find(opensFile) != std::string::npos) return 0;
  }
  Environment none = [](const char*) -> const char* { return nullptr; };
  parse(words, none);
  parse(splitAt('\0', text), none);
  variable = text;
  parse({}, [](const char*) { return variable.c_str(); });
  return 0;
}
