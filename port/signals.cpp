#include "port/signals.h"

#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

#include "port/file.h"
#include "port/lock_order.h"
#include "port/memory.h"
#include "port/signal_chain.h"
#include "port/thread_exit.h"

namespace port {
namespace {

constexpr int kFaultSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
constexpr int kFailedWriteSignals[] = {SIGPIPE, SIGXFSZ};

constinit thread_local bool hasSignalStack = false;
constinit thread_local sigset_t signalsToReblock{};

std::atomic<FaultHandler> faultHandler;
std::array<std::atomic<SignalHandler>, NSIG> signalHandlers;

mcontext_t& registersOf(void* machine) { return static_cast<ucontext_t*>(machine)->uc_mcontext; }

std::atomic<FaultHandler> missingPageHandler;
std::atomic<SignalHandler> crashHandler;
std::atomic<int> crashSignal;
constinit thread_local bool isReportingCrash = false;

// The signal is blocked while its handler runs, and is delivered as the handler returns. So the kernel's core file
// shows the instruction that faulted.
void raiseCrashSignal() {
  forceDefaultSignalAction(crashSignal);
  raiseSignal(crashSignal);
}

void giveUpCrashReport(SignalContext& /*context*/) {
  writeError("\nThe report of the crash could not be finished.\n");
  raiseCrashSignal();
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

void crash(SignalContext& context) {
  if (std::exchange(isReportingCrash, true)) return giveUpCrashReport(context);
  stopCheckingThisThread();
  // Only the first thread to crash reports. The others sleep here until the process ends.
  for (int none = 0; !crashSignal.compare_exchange_strong(none, context.signal()); none = 0) pause();
  if (SignalHandler report = crashHandler) {
    installSignalHandler(SIGALRM, giveUpCrashReport);
    unblockSignal(SIGALRM);
    extendCrashDeadline(kCrashSeconds);
    report(context);
  }
  raiseCrashSignal();
}

void onFault(int signal, siginfo_t* info, void* machine) {
  const int savedError = errno;
  SignalContext context(signal, info, machine);
  const bool isMissingPage = signal == SIGBUS && info->si_code == BUS_ADRERR;
  auto handles = [&](FaultHandler handler) { return handler != nullptr && handler(context); };
  const bool isHandled =
      signal != SIGABRT && (handles(faultHandler) || (isMissingPage && handles(missingPageHandler)) ||
                            callChainedHandler(signal, info, machine));
  if (!isHandled) crash(context);
  errno = savedError;
}

void onSignal(int signal, siginfo_t* info, void* machine) {
  const int savedError = errno;
  SignalContext context(signal, info, machine);
  signalHandlers[signal].load()(context);
  errno = savedError;
}

// The write itself fails with an error. Ignoring the signal would do as well, but child processes would inherit that.
void onFailedWrite(int signal, siginfo_t* info, void* machine) {
  const int savedError = errno;
  callChainedHandler(signal, info, machine);
  errno = savedError;
}

struct sigaction actionOf(void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  return action;
}

struct sigaction currentAction(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action;
}

bool setAction(int signal, const struct sigaction& action) { return sigaction(signal, &action, nullptr) == 0; }

void chain(int signal, void (*handler)(int, siginfo_t*, void*)) {
  keepEarlierHandler(signal);
  setAction(signal, actionOf(handler));
}

void installOwnSignals() {
  static constinit std::atomic<bool> areInstalled = false;
  if (areInstalled.exchange(true)) return;
  installChainedHandlers([] {
    for (const int signal : kFaultSignals) chain(signal, onFault);
    for (const int signal : kFailedWriteSignals) chain(signal, onFailedWrite);
  });
}

// A handler's address does not say how it is to be called, so the rest of its action is kept here.
struct SavedAction {
  uintptr_t handler;
  struct sigaction action;
  SignalHandler inner;  // what onSignal called
};

std::vector<SavedAction>& savedActions() {
  static auto* const kActions = new std::vector<SavedAction>;
  return *kActions;
}

}  // namespace

bool SignalContext::isMemoryFault() const { return signal_ == SIGSEGV || signal_ == SIGBUS; }

uintptr_t SignalContext::faultAddress() const {
  return reinterpret_cast<uintptr_t>(static_cast<const siginfo_t*>(info_)->si_addr);
}

uintptr_t& SignalContext::pc() { return reinterpret_cast<uintptr_t&>(registersOf(machine_).gregs[REG_RIP]); }

uintptr_t& SignalContext::reg(Register which) {
  static constexpr std::array<uint8_t, 16> kSlots = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                                     REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                     REG_R12, REG_R13, REG_R14, REG_R15};
  return reinterpret_cast<uintptr_t&>(registersOf(machine_).gregs[kSlots[static_cast<size_t>(which)]]);
}

void installCrashHandler(SignalHandler handler) {
  crashHandler = handler;
  installOwnSignals();
  if (currentAction(SIGABRT).sa_handler == SIG_DFL) setAction(SIGABRT, actionOf(onFault));
}

void extendCrashDeadline(unsigned seconds) { alarm(seconds); }

void installMissingPageHandler(FaultHandler handler) {
  missingPageHandler = handler;
  installOwnSignals();
}

void installFaultHandler(FaultHandler handler) {
  faultHandler = handler;
  installOwnSignals();
}

// memory_ is left uninitialised, so that its pages are not touched.
SignalStack::SignalStack() {
  const stack_t stack{.ss_sp = memory_, .ss_flags = 0, .ss_size = kBytes};
  stack_t outer{};
  sigaltstack(&stack, &outer);
  outerMemory_ = outer.ss_sp;
  outerBytes_ = outer.ss_size;
  hasSignalStack = true;
}

SignalStack::~SignalStack() {
  const stack_t outer{.ss_sp = outerMemory_, .ss_flags = outerBytes_ == 0 ? SS_DISABLE : 0, .ss_size = outerBytes_};
  sigaltstack(&outer, nullptr);
  hasSignalStack = false;
}

void ensureSignalStack() {
  if (hasSignalStack) return;
  const MemoryScope scope(MemoryCategory::Threads);
  static const ThreadExitAction kRelease([](void* stack) { delete static_cast<SignalStack*>(stack); });
  if (auto* stack = new (std::nothrow) SignalStack) kRelease.scheduleForThisThread(stack);
}

bool installSignalHandler(int signal, SignalHandler handler) {
  if (signal <= 0 || signal >= NSIG) return false;
  signalHandlers[signal] = handler;
  return setAction(signal, actionOf(onSignal));
}

uintptr_t saveSignalAction(int signal) {
  const struct sigaction action = currentAction(signal);
  if (action.sa_handler == SIG_DFL) return kDefaultSignalAction;
  if (action.sa_handler == SIG_IGN) return kIgnoringSignalAction;
  const SignalHandler inner = action.sa_sigaction == onSignal ? signalHandlers[signal].load() : nullptr;
  const auto handler =
      inner != nullptr ? reinterpret_cast<uintptr_t>(inner) : reinterpret_cast<uintptr_t>(action.sa_handler);
  std::erase_if(savedActions(), [=](const SavedAction& saved) { return saved.handler == handler; });
  savedActions().push_back({handler, action, inner});
  return handler;
}

bool restoreSignalAction(int signal, uintptr_t handler) {
  if (handler == kDefaultSignalAction) return std::signal(signal, SIG_DFL) != SIG_ERR;
  if (handler == kIgnoringSignalAction) return std::signal(signal, SIG_IGN) != SIG_ERR;
  const auto saved = std::ranges::find(savedActions(), handler, &SavedAction::handler);
  if (saved == savedActions().end()) return false;
  return saved->inner != nullptr ? installSignalHandler(signal, saved->inner) : setAction(signal, saved->action);
}

void unblockSignal(int signal) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

void unblockThreadSignals() {
  const int wakesBlockedCall = SIGRTMAX - 2;  // the JDK sends it when it closes a channel that the thread is using
  sigset_t needed;
  sigemptyset(&needed);
  for (const int signal : kFaultSignals) sigaddset(&needed, signal);
  for (const int signal : {SIGPROF, SIGVTALRM, wakesBlockedCall}) sigaddset(&needed, signal);
  sigset_t blocked{};
  pthread_sigmask(SIG_UNBLOCK, &needed, &blocked);
  sigandset(&signalsToReblock, &needed, &blocked);
}

void reblockThreadSignals() {
  if (sigisemptyset(&signalsToReblock) == 0) pthread_sigmask(SIG_BLOCK, &signalsToReblock, nullptr);
}

void surviveFailedWrites() { installOwnSignals(); }

void raiseSignal(int signal) { std::raise(signal); }

int signalNumber(std::string_view name) {
  constexpr std::pair<std::string_view, int> kSynonyms[] = {{"CLD", SIGCHLD}, {"IO", SIGPOLL}, {"IOT", SIGABRT}};
  for (const auto& [synonym, signal] : kSynonyms) {
    if (name == synonym) return signal;
  }
  for (int signal = 1; signal < NSIG; ++signal) {
    const char* known = sigabbrev_np(signal);
    if (known != nullptr && name == known) return signal;
  }
  return -1;
}

const char* signalName(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? name : "?";
}

}  // namespace port
