#include "jit/library/optional_library.h"

#include "options/option.h"
#include "vm/model/thread.h"
#include "vm/runtime/process.h"

namespace jit {
namespace {

VM_OPTION options::Option<bool> kLoadsNothing{"-Xjit", "no-libraries",
                                              "load no library for intrinsics, and run the JDK's Java code instead"};

}  // namespace

bool OptionalLibrary::load(vm::Thread& thread, const options::Values& values) {
  if (isUsable_) return *isUsable_;
  if (values[kLoadsNothing]) return false;
  const std::string path = home_ == Home::Jdk ? vm::process.jdkHome + "/lib/" + name_ : name_;
  const vm::SafeRegion region(thread);  // the dynamic linker reads files, and may wait for another thread
  const OrProblem<port::LibraryHandle> library = port::openLibrary(path.c_str());
  isUsable_ = !library.failed() && bindAll_(*library);
  return *isUsable_;
}

}  // namespace jit
