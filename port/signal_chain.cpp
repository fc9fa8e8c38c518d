#include "port/signal_chain.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>

#include "port/signals.h"

namespace port {
namespace {

#ifdef VM_SANITIZED
constexpr bool kKeepsEarlierHandlers = false;  // the sanitizer's would take the place of the VM's crash report
#else
constexpr bool kKeepsEarlierHandlers = true;
#endif

constinit bool isChaining = true;
constinit struct sigaction earlierActions[NSIG] = {};
using FindAction = struct sigaction*(int signal);
constinit FindAction* actionInLibjsig = nullptr;

template <typename Function>
Function* findInProcess(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace

void setChainsSignals(bool chains) { isChaining = chains; }

void installChainedHandlers(void (*install)()) {
  auto* begin = findInProcess<void()>("JVM_begin_signal_setting");
  auto* end = begin == nullptr ? nullptr : findInProcess<void()>("JVM_end_signal_setting");
  if (end != nullptr) begin();
  install();
  if (end == nullptr) return;
  end();
  actionInLibjsig = findInProcess<FindAction>("JVM_get_signal_action");
}

void keepEarlierHandler(int signal) {
  if (kKeepsEarlierHandlers) sigaction(signal, nullptr, &earlierActions[signal]);
}

bool callChainedHandler(int signal, void* info, void* machine) {
  struct sigaction* stored = actionInLibjsig != nullptr ? actionInLibjsig(signal) : &earlierActions[signal];
  if (!isChaining || stored == nullptr) return false;
  const struct sigaction action = *stored;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return false;
  if ((action.sa_flags & SA_RESETHAND) != 0) stored->sa_handler = SIG_DFL;

  // Block what the kernel would have blocked for this handler. The old mask comes back when the VM's handler returns.
  sigset_t blocked;
  sigorset(&blocked, &static_cast<ucontext_t*>(machine)->uc_sigmask, &action.sa_mask);
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, static_cast<siginfo_t*>(info), machine);
  } else {
    action.sa_handler(signal);
  }
  return true;
}

void forceDefaultSignalAction(int signal) {
  // The kernel's form of the struct has four words. All zeros mean SIG_DFL, with no flags and an empty mask.
  const uint64_t action[4] = {};
  syscall(SYS_rt_sigaction, signal, action, nullptr, sizeof(uint64_t));
}

}  // namespace port
