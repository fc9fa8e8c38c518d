// The options that set the fields of vm::Settings, which the whole runtime reads.
#include "options/option.h"
#include "vm/model/vm.h"

namespace vm::launcher {
namespace {

using options::constant;
using options::field;
using options::handler;
using options::Topic;

constexpr size_t kSmallestStackBytes = size_t{128} << 10;
constexpr size_t kLargestStackBytes = size_t{1} << 30;

// As on HotSpot, 0 asks for the default.
Problem checkStackSize(size_t& bytes) {
  if (bytes == 0) bytes = Settings().stackBytes;
  return bytes < kSmallestStackBytes || bytes > kLargestStackBytes ? "a stack's size must be from 128k to 1g" : "";
}

Problem setStackKilobytes(const options::Declaration& /*option*/, options::Values& values, std::string_view text) {
  Settings& settings = values.edit<Settings>();
  const OrProblem<size_t> bytes = options::parseSize(std::string(text) + "k");
  if (bytes.failed()) return bytes.problem();
  settings.stackBytes = *bytes;
  return checkStackSize(settings.stackBytes);
}

std::string showStackKilobytes(const options::Declaration& /*option*/, const options::Values& values) {
  return std::to_string(values.get<Settings>().stackBytes >> 10);
}

Problem checkPadding(uint32_t width) { return width % 8 == 0 ? "" : "it must be a multiple of 8"; }

Problem setVerification(Settings& settings, std::string_view scope) {
  if (scope != "none" && scope != "remote" && scope != "all" && !scope.empty()) return "it takes none, remote or all";
  settings.verification = scope == "none"     ? Verification::None
                          : scope == "remote" ? Verification::OutsideBootLoader
                                              : Verification::All;
  return {};
}

// As on HotSpot, verifying the boot loader's classes implies verifying all classes, whatever BytecodeVerificationRemote
// says.
Problem setLocalVerification(Settings& settings, std::string_view sign) {
  Verification& level = settings.verification;
  level = sign == "+" ? Verification::All : std::min(level, Verification::OutsideBootLoader);
  return {};
}

Problem setRemoteVerification(Settings& settings, std::string_view sign) {
  Verification& level = settings.verification;
  if (level != Verification::All) level = sign == "-" ? Verification::None : Verification::OutsideBootLoader;
  return {};
}

Problem setFinalization(Settings& settings, std::string_view choice) {
  if (choice != "enabled" && choice != "disabled") return "it takes enabled or disabled";
  settings.runsFinalizers = choice == "enabled";
  return {};
}

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {Topic::Standard, "--enable-preview", field<&Settings::enablePreview>, "allow classes that use preview features"},
    {Topic::Standard, "--finalization=<enabled|disabled>", handler<setFinalization>,
     "whether objects are finalised (JDK 21 and later)", {.defaultText = "enabled"}},
    {Topic::Memory, "-Xss<SIZE>", field<&Settings::stackBytes, checkStackSize>,
     "the size of a thread's stack, from 128k to 1g", {.aliases = "-ss"}},
    {"-XX", "ThreadStackSize=<KB>", {options::Type::Number, setStackKilobytes, showStackKilobytes}, "as -Xss",
     {.sameValueAs = "-Xss"}},

    {Topic::Execution, "-Xverify[:<none|remote|all>]", handler<setVerification>,
     "which classes to verify; remote leaves out the boot loader's", {.defaultText = "remote"}},
    {Topic::Compatibility, "-noverify", constant<&Settings::verification, Verification::None>, "as -Xverify:none"},
    {Topic::Compatibility, "-verifyremote", constant<&Settings::verification, Verification::OutsideBootLoader>,
     "as -Xverify:remote"},
    {Topic::Compatibility, "-verify", constant<&Settings::verification, Verification::All>, "as -Xverify:all"},
    {"-XX", "-BytecodeVerificationRemote", handler<setRemoteVerification>, "as -Xverify:none"},
    {"-XX", "+BytecodeVerificationLocal", handler<setLocalVerification>, "as -Xverify:all"},

    {"-XX", "MaxMetaspaceSize=<SIZE>", field<&Settings::maxMetadataBytes>,
     "limit the metadata that is added once the JDK has booted", {.defaultText = "no limit"}},
    {"-XX", "MaxJavaStackTraceDepth=<N>", field<&Settings::maxStackTraceDepth>,
     "the most frames in a stack trace, or 0 for no limit"},
    {"-XX", "-StackTraceInThrowable", field<&Settings::recordsStackTraces>, "record no stack trace in an exception"},
    {"-XX", "+ShowHiddenFrames", field<&Settings::showsHiddenFrames>,
     "show the frames of lambdas and method handles in stack traces and thread dumps"},
    {"-XX", "+AllowEnhancedClassRedefinition", field<&Settings::mayChangeMethods>,
     "let a redefinition or hot swap add and remove methods", {.notes = "See [redefinition](redefinition.md)"}},
    {"-XX", "+AllowRedefinitionToAddDeleteMethods", field<&Settings::mayChangePrivateMethods>,
     "the same for private methods that are static or final, as on HotSpot"},
    {"-XX", "-EnableContended", field<&Settings::enableContended>, "do not pad @Contended fields"},
    {"-XX", "-RestrictContended", field<&Settings::restrictContended>,
     "honour @Contended outside the boot and platform loaders too"},
    {"-XX", "ContendedPaddingWidth=<BYTES>", field<&Settings::contendedPaddingWidth, checkPadding>,
     "the padding of @Contended fields, a multiple of 8",
     {.most = 8192, .notes = "Another width boots without the snapshot"}},
};
// clang-format on

}  // namespace
}  // namespace vm::launcher
