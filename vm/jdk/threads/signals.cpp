#include "vm/jdk/threads/signals.h"

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "port/file.h"
#include "port/signals.h"
#include "vm/jdk/thread_dumps/thread_dump.h"
#include "vm/jdk/threads/daemon.h"
#include "vm/known/known.h"
#include "vm/logging/vm_output.h"
#include "vm/runtime/process.h"
#include "vm/threads/suspension_scope.h"

namespace vm {
namespace {

constexpr int kSignalLimit = 65;  // Linux numbers its signals from 1 to 64

constinit std::atomic<uint32_t> pendingCounts[kSignalLimit];
constinit bool isDispatched[kSignalLimit];  // guarded by the Java lock that Signal.handle holds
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
    port::writeError(std::string("warning: could not start the handler of SIG") + port::signalName(signal) + "\n");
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
  bool wasIgnored = port::isSignalIgnored(signal);
  if (isOneOf(signal, {"HUP", "INT", "TERM"})) {
    if (!process.handlesSignals) return SignalAction::Refused;
    if (wasIgnored) return SignalAction::Ignore;  // it stays ignored, so that nohup works
  }
  bool isSet = action == SignalAction::Dispatch ? port::installSignalHandler(signal, noteSignal)
               : action == SignalAction::Ignore ? port::ignoreSignal(signal)
                                                : port::restoreDefaultSignalAction(signal);
  if (!isSet) return SignalAction::Refused;
  if (std::exchange(isDispatched[signal], action == SignalAction::Dispatch)) return SignalAction::Dispatch;
  return wasIgnored ? SignalAction::Ignore : SignalAction::Default;
}

void catchQuitSignal() {
  if (process.handlesSignals) port::installSignalHandler(port::signalNumber("QUIT"), noteSignal);
}

void startSignalDispatcher(Thread& thread, bool (*takeQuit)(Thread&)) {
  quitTaker = takeQuit;
  if (!startDaemon(thread, "Signal Dispatcher", runDispatcher))
    port::writeError("warning: could not start the signal dispatcher, so signals will be ignored\n");
}

void answerQuitSignal(Thread& thread) {
  hooks::Hooks::fire(hooks::QuitRequested{&thread});
  std::string dump = formatThreadDump(thread);
  SafeRegion writing(thread);
  logging::printVmOutput(dump);
}

}  // namespace vm
