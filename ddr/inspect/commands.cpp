#include "ddr/inspect/commands.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <sstream>

namespace ddr {
namespace {

struct Command {
  const char* name;
  const char* arguments;
  const char* purpose;
  void (*run)(const Invocation&);
};

void showHelp(const Invocation& call);

constexpr Command kCommands[] = {
    {"threads", "", "every platform thread and its state", showThreads},
    {"stack", "[THREAD]", "Java frames; a thread is its address or a pattern for its name", showStacks},
    {"stackslots", "[THREAD]", "the same, with every slot", showStackSlots},
    {"vthreads", "[THREAD]", "virtual threads; a thread is its object, #ID or a pattern for its name",
     showVirtualThreads},
    {"vstack", "[THREAD]", "the Java frames of virtual threads, mounted or not", showVirtualStacks},
    {"vstackslots", "[THREAD]", "the same, with every slot", showVirtualStackSlots},
    {"monitors", "", "locked objects, flat and inflated, with owners and waiters", showMonitors},
    {"deadlock", "", "cycles of threads that wait for each other's locks", findDeadlock},
    {"allclasses", "[PATTERN]", "loaded classes", showClasses},
    {"classforname", "PATTERN", "a class's state, its size by part, and its later versions", showClassDetails},
    {"findmethodfrompc", "ADDRESS", "the method of some bytecode, decoded instruction or machine code",
     findMethodFromPc},
    {"dumpallregions", "", "the spaces of the heap", showRegions},
    {"concurrent", "", "the phase of a concurrent collection, and how far it has got", showConcurrentCollection},
    {"cardtable", "", "the runs of dirty cards", showCardTable},
    {"histogram", "[PATTERN]", "instances and bytes by class", showHistogram},
    {"object", "ADDRESS", "an object's header and fields", showObject},
    {"j9object", "ADDRESS", "the same", showObject},
    {"rootpathfind", "ADDRESS", "a shortest path of strong references from a root", findRootPath},
    {"gccheck", "", "bad headers and references", checkHeap},
    {"nativememinfo", "", "the C heap by category, and metadata", showNativeMemory},
    {"trace", "[PATTERN]", "the records that -Xtrace:ring has kept, oldest first", showTrace},
    {"buildflags", "[PATTERN]", "how the VM was built", showBuildFlags},
    {"whatis", "ADDRESS", "what holds the address", identifyAddress},
    {"help", "", "this list", showHelp},
};

void showHelp(const Invocation& call) {
  for (const Command& command : kCommands)
    call.report.add({{fmt::format("{:<26}", fmt::format("{} {}", command.name, command.arguments)), command.purpose}});
  call.report.add({{fmt::format("{:<26}", "STRUCTURE ADDRESS"), "the fields of any structure, such as vm::Thread"}});
}

}  // namespace

uint64_t Invocation::addressArgument() const {
  std::string_view text = arguments.empty() ? "" : std::string_view(arguments[0]);
  if (text.starts_with("0x")) text.remove_prefix(2);
  uint64_t address = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), address, 16);
  if (error != std::errc() || end != text.end()) throw Failure("this command needs an address, in hexadecimal");
  return address;
}

bool Invocation::selects(const std::string& name) const {
  if (arguments.empty()) return true;
  std::string pattern;
  for (const std::string& word : arguments) {
    pattern += pattern.empty() ? "" : " ";
    for (char letter : word) pattern.append(letter == '[' ? "\\" : "").push_back(letter);
  }
  std::string dotted = pattern;
  std::replace(dotted.begin(), dotted.end(), '/', '.');
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0 || fnmatch(dotted.c_str(), name.c_str(), 0) == 0;
}

Report runCommand(const Target& target, const std::string& line) {
  std::istringstream words(line);
  std::string name;
  words >> name;
  if (name.starts_with('!')) name.erase(0, 1);
  Report report;
  if (name.empty()) return report;
  Invocation call{target, {std::istream_iterator<std::string>(words), {}}, report};
  // The name of a template's instance may have spaces.
  while (name.find('<') != std::string::npos && call.arguments.size() > 1) {
    name += ' ' + call.arguments.front();
    call.arguments.erase(call.arguments.begin());
  }
  target.memory().forgetRecent();
  const Command* command = std::find_if(std::begin(kCommands), std::end(kCommands),
                                        [&](const Command& known) { return name == known.name; });
  bool namesStructure = name.find("::") != std::string::npos || target.structures().contains(name);
  if (command == std::end(kCommands) && !namesStructure)
    throw Failure(fmt::format("there is no command or structure '{}'; try help", name));
  report.attempt([&] { command == std::end(kCommands) ? showStructure(call, name) : command->run(call); });
  return report;
}

}  // namespace ddr
