#include "vm/launcher/jdk_tools.h"

#include <algorithm>

#include "port/system.h"

namespace vm::launcher {
namespace {

// What a tool does with the user's classes.
enum class Classes : uint8_t {
  Ignores,
  Reads,  // wildcards in the tool's class path are expanded
  Loads   // likewise, and all of the default modules are resolved
};

struct Tool {
  std::string_view name;
  std::string_view mainClass;
  Classes classes;
  std::string_view vmOptions = {};  // with spaces between them
};

constexpr Tool kTools[] = {
#include "vm/launcher/jdk_tools.def"
};

// Hides two variables from the option parser: JDK_JAVA_OPTIONS applies only to `java`, and CLASSPATH describes the
// tool's input and not the tool's own classes.
const char* toolEnvironment(const char* name) {
  return std::string_view(name) == "JAVA_TOOL_OPTIONS" || std::string_view(name) == "_JAVA_OPTIONS"
             ? port::environmentVariable(name)
             : nullptr;
}

void expandClassPaths(Words& words) {
  constexpr std::string_view kJoined = "--class-path=";
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].starts_with(kJoined)) {
      words[i] = std::string(kJoined) + expandClassPath(words[i].substr(kJoined.size()));
    } else if (i > 0 && (words[i - 1] == "-cp" || words[i - 1] == "-classpath" || words[i - 1] == "--class-path")) {
      words[i] = expandClassPath(words[i]);
    }
  }
}

}  // namespace

bool isJdkTool(std::string_view name) { return std::ranges::count(kTools, name, &Tool::name) != 0; }

std::optional<ParsedOptions> parseToolOptions(std::string_view name, const Words& words) {
  const Tool* tool = std::ranges::find(kTools, name, &Tool::name);
  if (tool == std::end(kTools)) return std::nullopt;
  Words forVm = tool->vmOptions.empty() ? Words() : splitAt(' ', tool->vmOptions);
  Words forTool;
  for (const std::string& word : words) {
    if (word.starts_with("-J")) {
      forVm.push_back(word.substr(2));
    } else {
      forTool.push_back(word);
    }
  }
  if (const char* path = port::environmentVariable("CLASSPATH"))
    forVm.push_back("-Denv.class.path=" + expandClassPath(path));
  if (tool->classes == Classes::Loads) forVm.emplace_back("--add-modules=ALL-DEFAULT");
  if (tool->classes != Classes::Ignores) expandClassPaths(forTool);
  forVm.push_back("--module=" + std::string(tool->mainClass));

  ParsedOptions parsed = parseOptions(forVm, toolEnvironment);
  if (!parsed.problem && parsed.options.target != tool->mainClass)
    parsed.problem = "each -J must have an option for the VM joined to it, as in -J-Xmx1g";
  parsed.options.programArguments = forTool;
  parsed.options.isJdkTool = true;
  return parsed;
}

}  // namespace vm::launcher
