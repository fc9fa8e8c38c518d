// The JDK's LauncherHelper finds and checks the main class, and prints the error messages.
#include "vm/launcher/program.h"

#include <algorithm>

#include "gc/heap.h"
#include "port/file.h"
#include "vm/classes/loading.h"
#include "vm/classes/member_lookup.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/management/agent.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/jdk/threads/shutdown.h"
#include "vm/known/known.h"
#include "vm/linking/initialization.h"
#include "vm/linking/resolution.h"
#include "vm/model/vm.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/strings.h"

namespace vm::launcher {
namespace {

// Decodes an argument in the locale's encoding, as the JDK does with file names. ASCII needs no decoding.
Result<Ref<Object>> platformString(Thread& thread, std::string_view text) {
  Bytes bytes(reinterpret_cast<const uint8_t*>(text.data()), text.size());
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte < 0x80; })) return newString(thread, text);
  return known::LauncherHelper::makePlatformString.call<Ref<Object>>(thread, true,
                                                                     thread.hold(TRY(newByteArray(thread, bytes))));
}

struct MainForm {
  bool isStatic = true;
  bool hasArguments = true;
};

// The form of the `main` method that LauncherHelper.checkAndLoadMain has chosen (JLS 12.1.4).
MainForm checkedMainForm() {
  namespace Helper = known::LauncherHelper;
  if (Helper::isStaticMain.exists()) return {Helper::isStaticMain.getStatic(), !Helper::noArgMain.getStatic()};
  if (!Helper::mainType.exists()) return {};
  constexpr int32_t kWithoutArguments = 1;
  constexpr int32_t kNotStatic = 2;
  const int32_t type = Helper::mainType.getStatic();
  return {(type & kNotStatic) == 0, (type & kWithoutArguments) == 0};
}

Result<> runMain(Thread& thread, const Options& options) {
  bool isSource = options.mode == LaunchMode::Source;
  Handle<Object> target =
      thread.hold(TRY(platformString(thread, isSource ? runningRelease.sourceLauncher : options.target)));
  Class& mainClass = classOf(TRY(known::LauncherHelper::checkAndLoadMain.call<Ref<Object>>(
      thread, true, static_cast<int32_t>(options.mode), target)));
  if (options.action == Action::DryRun) return {};

  Words words = options.programArguments;
  if (isSource) words.insert(words.begin(), options.target);
  Handle<Array> arguments = thread.hold(TRY(buildArray(thread, *coreClasses.string, words.size(),
                                                       [&](size_t i) { return platformString(thread, words[i]); })));
  TRY(initializeClass(thread, mainClass));
  const MainForm form = checkedMainForm();
  Method& main = *lookUpMethod(mainClass, intern("main"), intern(form.hasArguments ? "([Ljava/lang/String;)V" : "()V"));
  if (form.isStatic) return call(thread, main, arguments);
  Handle<Object> instance = thread.hold(TRY(instantiate(thread, mainClass)));
  TRY(call(thread, *mainClass.declaredMethod(intern("<init>"), intern("()V")), instance));
  return call(thread, *selectMethod(mainClass, main), instance, arguments);
}

// Returns false after a failure that has already been reported.
Result<bool> runAction(Thread& thread, const Options& options) {
  if (options.startsManagementAgent) TRY(call(thread, *TRY(managementAgentMethod(thread, known::Agent::startAgent))));
  if (!options.showSettings.empty()) {
    const gc::Settings& heap = theVm.heap->settings();
    TRY(known::LauncherHelper::showSettings.call(
        thread, true, thread.hold(TRY(newString(thread, options.showSettings))),
        static_cast<int64_t>(heap.initialBytes), static_cast<int64_t>(heap.maxBytes),
        static_cast<int64_t>(theVm.settings.stackBytes)));
  }
  if (options.showsVersion || options.action == Action::Version)
    TRY(known::VersionProps::print.call(thread, !options.reportsToOutput));
  switch (options.action) {
    case Action::ListModules:
      TRY(known::LauncherHelper::listModules.call(thread));
      return true;
    case Action::DescribeModule:
      TRY(known::LauncherHelper::describeModule.call(thread,
                                                     thread.hold(TRY(platformString(thread, options.actionArgument)))));
      return true;
    case Action::Run:
    case Action::DryRun:
      if (options.mode == LaunchMode::None) {
        port::writeError(helpText());
        return false;
      }
      TRY(runMain(thread, options));
      return true;
    default:
      return true;
  }
}

}  // namespace

int runProgram(Thread& thread, const Options& options) {
  bool succeeded = runAction(thread, options).value();
  endJavaThread(thread);

  // The main thread has now ended as far as Java code can tell. Shutdown runs Java code, so it needs a new
  // java.lang.Thread.
  if (attachJavaThread(thread, nullptr, "DestroyJavaVM", false).failed()) thread.takeException();
  const int status = succeeded ? 0 : 1;
  shutDownAfterMain(thread, status);
  return status;
}

}  // namespace vm::launcher
