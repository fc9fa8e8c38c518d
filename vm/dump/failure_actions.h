// What HotSpot's flags ask the VM to do when it runs out of memory, crashes or gets SIGQUIT.
#pragma once

#include <optional>
#include <string_view>

#include "options/values.h"
#include "port/output_file.h"

namespace vm {

// The values must last as long as the process.
void startFailureActions(const options::Values& values);

// Where the report of a crash goes. Making one opens the file of -XX:ErrorFile.
class CrashOutput {
 public:
  CrashOutput();
  void write(std::string_view text) const;

 private:
  std::optional<port::OutputFile> file_;
};

// Runs those of -XX:OnError.
void runCrashCommands();

}  // namespace vm
