// Declaring diagnostic commands, which jcmd and the DiagnosticCommand bean run. A command is one declaration in the
// source file that implements it. Its parsing, its help and its operation in the bean all follow from that declaration:
//
//   constexpr commands::Parameter kLocks{"-l", commands::Type::Boolean, "also list the locks", {.byDefault = "false"}};
//   constexpr const commands::Parameter* kPrintParameters[] = {&kLocks};
//
//   Result<commands::Answer> print(Thread& thread, const commands::Arguments& arguments) {
//     return commands::Answer{formatThreadDump(thread, arguments.isOn(kLocks))};
//   }
//   VM_COMMAND commands::Command kPrint{"Thread.print", "Print all threads.", print, {.parameters = kPrintParameters}};
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "port/problem.h"
#include "vm/known/tables/releases.h"
#include "vm/model/thread.h"
#include "vm/threads/suspension_scope.h"

// The linker gathers the declarations of all files into one constant array, as it does the options, so registering
// them costs nothing at start-up.
#define VM_COMMAND [[gnu::section("vm_commands"), gnu::used, gnu::aligned(alignof(::vm::commands::Command))]] constexpr

namespace vm::commands {

enum class Type : uint8_t {
  Boolean,  // true or false; the name alone means true
  Integer,  // not negative
  Size,     // bytes, which may end in k, m, g or t
  Text,
  File,  // a text in which %p stands for the id of the process
};

// An option is written NAME=VALUE. The words that name no option go to the positional parameters, in their order.
struct Parameter {
  struct Details {
    const char* byDefault = "";
    bool isPositional = false;
    bool isMandatory = false;
  };

  const char* name;
  Type type;
  const char* help;
  Details details = {};
};

// A parameter as the help and the bean show it.
struct ParameterDescription {
  std::string name;
  std::string help;
  std::string type;       // in the JDK's words, such as BOOLEAN or MEMORY SIZE
  std::string byDefault;  // empty if there is no default
  bool isPositional = false;
  bool isMandatory = false;
  bool mayRepeat = false;
};

// Who asks for a command.
enum class Source : uint8_t { Attach, Bean, Vm };

// What one use of a command gave. Each value has been checked against its parameter's type.
class Arguments {
 public:
  using Values = std::vector<std::pair<const Parameter*, std::string>>;

  Arguments(Source source, std::string_view rawText, Values values)
      : source_(source), rawText_(rawText), values_(std::move(values)) {}

  [[nodiscard]] Source source() const { return source_; }
  // All that follows the command's name.
  [[nodiscard]] const std::string& rawText() const { return rawText_; }

  [[nodiscard]] bool has(const Parameter& parameter) const;
  // These give the default of a parameter that was left out.
  [[nodiscard]] std::string text(const Parameter& parameter) const;
  [[nodiscard]] bool isOn(const Parameter& parameter) const;
  [[nodiscard]] uint64_t number(const Parameter& parameter) const;  // of an Integer or a Size; 0 without a value

 private:
  Source source_;
  std::string rawText_;
  Values values_;
};

// The output of a command, or why it refused. A refusal needs no Java code, unlike an exception.
struct Answer {
  static Answer refusal(const Problem& problem) { return {problem.text(), true}; }

  std::string text;
  bool isRefusal = false;
};

// What a caller of the bean needs under a security manager.
enum class Permission : uint8_t { Monitor, Control, SystemProperties };

struct Command {
  // For a command whose parameters the JDK's Java code defines. It gets only Arguments::rawText.
  struct OwnSyntax {
    Result<std::vector<ParameterDescription>> (*describe)(Thread& thread, const Command& command) = nullptr;
    // Optional: what `help NAME` prints in place of the syntax that follows from `describe`.
    Result<std::string> (*help)(Thread& thread, const Command& command) = nullptr;
  };

  struct Details {
    std::span<const Parameter* const> parameters = {};
    OwnSyntax ownSyntax = {};
    const char* impact = "Low";
    Permission permission = Permission::Monitor;
    bool isInBean = true;
    // Only a command that calls no Java code, and throws nothing, may ignore a debugger's suspension.
    Suspension suspension = Suspension::Obeyed;
    Releases releases = kSince17;
  };

  const char* name;
  const char* help;  // whole sentences
  // Runs in a HandleScope, on any thread. Several commands may run at once.
  Result<Answer> (*run)(Thread& thread, const Arguments& arguments);
  Details details = {};
};

// Runs a line such as "Thread.print -l".
Result<Answer> execute(Thread& thread, std::string_view line, Source source);

}  // namespace vm::commands
