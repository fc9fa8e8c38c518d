#include "vm/jdk/threads/signals.h"

#include <algorithm>
#include <array>

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "port/file.h"
#include "port/signals.h"
#include "vm/flags/flags.h"
#include "vm/jdk/thread_dumps/thread_dump.h"
#include "vm/jdk/threads/daemon.h"
#include "vm/known/known.h"
#include "vm/logging/vm_output.h"
#include "vm/runtime/process.h"
#include "vm/threads/suspension_scope.h"

namespace vm {
namespace {

VM_OPTION options::Option<bool> kListsLocks{"-XX",
                                            "+PrintConcurrentLocks",
                                            "list the locks of java.util.concurrent in the thread dump of SIGQUIT",
                                            {.isManageable = true}};
VM_OPTION options::Option<bool> kShowsUsage{"-XX", "+PrintExtendedThreadInfo",
                                            "give each thread's processor time and allocated bytes there"};

constexpr int kSignalLimit = 65;  // Linux numbers its signals from 1 to 64
constexpr std::array<std::string_view, 3> kShutdownSignals = {"HUP", "INT", "TERM"};

constinit std::atomic<uint32_t> pendingCounts[kSignalLimit];
constinit port::Parker arrival;
bool (*quitTaker)(Thread&) = nullptr;

bool isOneOf(int signal, std::initializer_list<std::string_view> names) {
  for (std::string_view name : names) {
    if (name == port::signalName(signal)) return true;
  }
  return false;
}

void noteSignal(port::SignalContext& context) {
  ++pendingCounts[context.signal()];
  arrival.unpark();
}

void deliver(Thread& thread, int signal) {
  if (isOneOf(signal, {"QUIT"})) {
    if (!quitTaker(thread)) answerQuitSignal(thread);
    return;
  }
  const SuspensionScope callingJava(thread, Suspension::Obeyed);
  if (known::Signal::dispatch.call(thread, int32_t{signal}).failed()) {
    thread.takeException();
    port::warn(std::string("could not start the handler of SIG") + port::signalName(signal));
  }
}

void runDispatcher(Thread& thread) {
  // The children of HotSpot 17 start with SIGQUIT blocked. It is enough that one thread takes the signal.
  if (process.handlesSignals) port::unblockSignal(port::signalNumber("QUIT"));
  const SuspensionScope servingTools(thread, Suspension::Ignored);
  while (true) {
    for (int signal = 0; signal < kSignalLimit; ++signal) {
      for (uint32_t count = pendingCounts[signal].exchange(0); count > 0; --count) deliver(thread, signal);
    }
    SafeRegion waiting(thread);
    arrival.park();
  }
}

}  // namespace

SignalAction setSignalAction(int signal, SignalAction action) {
  if (signal <= 0 || signal >= kSignalLimit || isOneOf(signal, {"SEGV", "BUS", "FPE", "ILL", "QUIT"}))
    return SignalAction::Refused;
  const auto before = static_cast<SignalAction>(port::saveSignalAction(signal));
  if (std::ranges::count(kShutdownSignals, port::signalName(signal)) != 0) {
    if (!process.handlesSignals) return SignalAction::Refused;
    if (before == SignalAction::Ignore) return before;  // it stays ignored, so that nohup works
  }
  const bool isSet = action == SignalAction::Dispatch
                         ? port::installSignalHandler(signal, noteSignal)
                         : port::restoreSignalAction(signal, static_cast<uintptr_t>(action));
  if (!isSet) return SignalAction::Refused;
  return static_cast<intptr_t>(before) == reinterpret_cast<intptr_t>(noteSignal) ? SignalAction::Dispatch : before;
}

void catchQuitSignal() {
  if (process.handlesSignals) port::installSignalHandler(port::signalNumber("QUIT"), noteSignal);
}

void unblockInheritedSignals() {
  port::unblockThreadSignals();
  if (!process.handlesSignals) return;
  for (const std::string_view name : kShutdownSignals) port::unblockSignal(port::signalNumber(name));
}

void startSignalDispatcher(Thread& thread, bool (*takeQuit)(Thread&)) {
  quitTaker = takeQuit;
  if (!startDaemon(thread, "Signal Dispatcher", runDispatcher))
    port::warn("could not start the signal dispatcher, so signals will be ignored");
}

void answerQuitSignal(Thread& thread) {
  hooks::Hooks::fire(hooks::QuitRequested{&thread});
  std::string dump =
      formatThreadDump(thread, {.synchronizers = flags::current(kListsLocks), .usage = flags::current(kShowsUsage)});
  SafeRegion writing(thread);
  logging::printVmOutput(dump);
}

}  // namespace vm
