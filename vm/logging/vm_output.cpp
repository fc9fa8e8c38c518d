#include "vm/logging/vm_output.h"

#include <fmt/core.h>

#include <optional>

#include "options/option.h"
#include "port/file.h"
#include "port/file_name.h"
#include "port/output_file.h"

namespace vm::logging {
namespace {

VM_OPTION options::Option<bool> kToError{"-XX", "+DisplayVMOutputToStderr",
                                         "print thread dumps and the VM's other reports on standard error"};
VM_OPTION options::Option<bool> kToOutput{"-XX", "+DisplayVMOutputToStdout",
                                          "print them on standard output, which is the default"};
VM_OPTION options::Option<bool> kIsDisplayed{"-XX", "-DisplayVMOutput", true, "print them on neither"};
VM_OPTION options::Option<bool> kIsCopied{"-XX", "+LogVMOutput", "also write them to a file"};
VM_OPTION options::Option<std::string> kCopyPath{"-XX", "LogFile=<PATH>", "that file", {.defaultText = "vm_pid%p.log"}};
VM_OPTION options::Option<bool> kPrintsWarnings{"-XX", "-PrintWarnings", true, "print none of the VM's warnings"};

// These are set before there is a second thread.
bool isDisplayed = true;
bool isToError = false;
port::OutputFile* copy = nullptr;

}  // namespace

Problem directVmOutput(const options::Values& values) {
  if (!values[kPrintsWarnings]) port::silenceWarnings();
  isDisplayed = values[kIsDisplayed];
  isToError = values[kToError] && !values[kToOutput];
  if (!values[kIsCopied]) return {};
  const std::string path = port::expandFileName(values[kCopyPath].empty() ? "vm_pid%p.log" : values[kCopyPath], "");
  std::optional<port::OutputFile> file = port::OutputFile::create(path, port::FileUse::Log);
  if (!file) return fmt::format("-XX:LogFile: cannot open {}: {}", path, port::lastErrorText());
  copy = new port::OutputFile(std::move(*file));
  return {};
}

void printVmOutput(std::string_view text) {
  if (text.empty()) return;
  if (isDisplayed) isToError ? port::writeError(text) : port::writeOutput(text);
  if (copy != nullptr && !copy->write(text)) port::warn("cannot write to -XX:LogFile: " + port::lastErrorText());
}

}  // namespace vm::logging
