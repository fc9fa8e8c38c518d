// Runs a command that an operator has written for the shell.
#pragma once

#include <string>

#include "port/problem.h"

namespace port {

// Waits for it to end. The command inherits the environment and the standard streams, and no other file.
Problem runShellCommand(const std::string& command);

}  // namespace port
