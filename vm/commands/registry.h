// Finding and describing the diagnostic commands, for the help and the DiagnosticCommand bean.
#pragma once

#include <string_view>
#include <vector>

#include "vm/commands/command.h"
#include "vm/commands/parsing.h"

namespace vm::commands {

// The commands of the running release that this source may use, sorted by name.
std::vector<const Command*> commandsFor(Source source);
const Command* findCommand(std::string_view name, Source source);  // null if there is none

Result<std::vector<ParameterDescription>> describeParameters(Thread& thread, const Command& command);

// For a caller inside the VM, whose words need no quoting. The command must exist, and need not be in the bean.
Result<Answer> execute(Thread& thread, std::string_view name, const std::vector<Word>& words, Source source);

}  // namespace vm::commands
