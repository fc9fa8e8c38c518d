// Faults, and signals from outside.
#pragma once

#include <cstdint>
#include <string_view>

#include "port/thread.h"

namespace port {

// In the order of their encoding in instructions.
enum class Register : uint8_t { Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15 };
constexpr const char* kRegisterNames[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                          "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

// The state of the interrupted thread, which resumes with the registers as the handler leaves them.
class SignalContext {
 public:
  SignalContext(int signal, const void* info, void* machine) : signal_(signal), info_(info), machine_(machine) {}

  [[nodiscard]] int signal() const { return signal_; }
  [[nodiscard]] bool isMemoryFault() const;
  [[nodiscard]] uintptr_t faultAddress() const;

  [[nodiscard]] uintptr_t& pc();
  [[nodiscard]] uintptr_t& sp() { return reg(Register::Rsp); }
  [[nodiscard]] uintptr_t& reg(Register which);

 private:
  int signal_;
  const void* info_;
  void* machine_;
};

// True to resume the thread; false to let the signal end the process, with a core file.
using FaultHandler = bool (*)(SignalContext&);
// For SIGSEGV, SIGBUS, SIGFPE, SIGILL and SIGTRAP, in every thread. It runs on the thread's SignalStack if it has one.
void installFaultHandler(FaultHandler handler);

// This handler is tried after the fault handler, for a SIGBUS on a page that a mapped file no longer has.
void installMissingPageHandler(FaultHandler handler);

// The handler runs at SIGABRT, or when no fault handler has resumed the thread, before the signal ends the process.
// Other threads that crash wait for it. It is abandoned if it crashes itself, or after kCrashSeconds, since it may
// hang.
void installCrashHandler(void (*handler)(SignalContext&));
constexpr unsigned kCrashSeconds = 20;
// For a crash handler that needs longer: moves its deadline to `seconds` from now.
void extendCrashDeadline(unsigned seconds);

// An alternate stack for signal handlers. While it exists, the thread that made it can handle a fault even when its own
// stack is full. Each thread from startThread has one.
class SignalStack {
 public:
  static constexpr size_t kBytes = size_t{128} << 10;

  SignalStack();
  ~SignalStack();
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;

 private:
  char memory_[kBytes];
  void* outerMemory_;
  size_t outerBytes_;
};

// Gives a thread that a library started a SignalStack for the rest of its life, if there is memory for one.
void ensureSignalStack();

// Runs on any thread at any instruction: it may use atomics, futexWake*, Parker::unpark and writeError, and no more.
using SignalHandler = void (*)(SignalContext&);
// False if the signal cannot be caught. Interrupted system calls are restarted.
bool installSignalHandler(int signal, SignalHandler handler);

// These two put back what was done with a signal, whoever had set that. An action is named by the address of its
// handler, or by one of the constants. Only one thread at a time may call them.
constexpr uintptr_t kDefaultSignalAction = 0;
constexpr uintptr_t kIgnoringSignalAction = 1;
[[nodiscard]] uintptr_t saveSignalAction(int signal);
// False if the signal cannot be caught, or the handler has not been saved.
bool restoreSignalAction(int signal, uintptr_t handler);

// Whether a library's handler gets the faults that the VM has no use for, and SIGPIPE: see signal_chain.h.
void setChainsSignals(bool chains);

// For the calling thread. A process inherits the signals that its parent had blocked.
void unblockSignal(int signal);
// Unblocks the signals that running Java code may cause in the calling thread. A fault that is blocked ends the
// process.
void unblockThreadSignals();
// Undoes that, for a thread that goes back to the library that made it.
void reblockThreadSignals();
// Makes a write to a closed pipe, or past the limit on file size, fail with an error in place of ending the process.
void surviveFailedWrites();

void raiseSignal(int signal);

// Names have no "SIG": "INT". An unknown name gives -1, an unknown number "?".
[[nodiscard]] int signalNumber(std::string_view name);
[[nodiscard]] const char* signalName(int signal);

}  // namespace port
