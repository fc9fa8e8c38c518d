#include "jit/library/optional_library.h"

#include <string>

#include "options/option.h"
#include "port/backoff.h"
#include "vm/model/thread.h"
#include "vm/runtime/process.h"

namespace jit {
namespace {

VM_OPTION options::Option<bool> kLoadsNothing{"-Xjit", "no-libraries",
                                              "load no library for intrinsics, and run the JDK's Java code instead"};

}  // namespace

bool OptionalLibrary::load(vm::Thread& thread, const options::Values& values) {
  if (values[kLoadsNothing]) return false;
  if (state_ > State::Loading) return state_ == State::Usable;
  const vm::SafeRegion region(thread);  // the dynamic linker reads files, and may wait for another thread
  if (State expected = State::Untried; state_.compare_exchange_strong(expected, State::Loading)) {
    const std::string path = home_ == Home::Jdk ? vm::process.jdkHome + "/lib/" + name_ : name_;
    const OrProblem<port::LibraryHandle> library = port::openLibrary(path.c_str());
    state_ = !library.failed() && bindAll_(*library) ? State::Usable : State::Missing;
  }
  for (port::Backoff backoff; state_ == State::Loading;) backoff.pause(true);
  return state_ == State::Usable;
}

}  // namespace jit
