// The -XX: flags of the running VM, as tools and the management beans see them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "options/option.h"
#include "port/problem.h"
#include "vm/support/function_ref.h"

namespace vm::flags {

// Ergonomic means that the VM has worked the value out. Attach and Management are changes to a running VM.
enum class Origin : uint8_t { Default, CommandLine, Environment, ConfigFile, Ergonomic, Management, Attach };

enum class Kind : uint8_t {
  Honoured,
  Manageable,  // honoured, and a tool may change it
  Fixed,       // tells what this VM is like, whatever was asked for
  Ignored,     // tunes HotSpot, and is listed only because it was given
};

struct Flag {
  std::string name;
  std::string_view type;  // in HotSpot's words: bool, intx, size_t, double or ccstr
  std::string value;
  Origin origin;
  Kind kind;

  // As it would be written on the command line, such as -XX:+UseTLAB or -XX:MaxHeapSize=1048576.
  [[nodiscard]] std::string asOption() const;
};

// The launcher calls this once, before any Java code runs. The values must last as long as the process.
void adopt(const options::Values& values);

// In the order of their names.
std::vector<Flag> all();
std::optional<Flag> find(std::string_view name);
// Changes a manageable flag. A switch takes true, false, 1 or 0.
Problem set(std::string_view name, std::string_view value, Origin origin);

// What -XX:+PrintFlagsFinal prints.
std::string formatTable();
// The flags that are not at their defaults, as options on one line.
std::string formatChanged();

namespace internal {
void withValuesOf(const options::Declaration& option, FunctionRef<void(const options::Values&)> read);
}

// Read a manageable flag with this at each use, since a tool may have changed it.
template <typename T>
T current(const options::Option<T>& option) {
  T value{};
  internal::withValuesOf(option, [&](const options::Values& values) { value = values[option]; });
  return value;
}

}  // namespace vm::flags
