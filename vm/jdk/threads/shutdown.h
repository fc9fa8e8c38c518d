// The orderly end of the VM: waiting for the threads that are not daemons, and running the shutdown hooks. The launcher
// asks for it when `main` returns, and a native library may ask too, with DestroyJavaVM. Only one of them does it.
#pragma once

#include "vm/model/thread.h"

namespace vm {

// For the launcher, which then exits with `status`. It never returns if a library's thread is destroying the VM.
void shutDownAfterMain(Thread& thread, int status);

// For a library. This stops the VM as well, and returns to the caller; the process exits when that thread ends. False
// if the end has already begun.
[[nodiscard]] bool destroyVm(Thread& thread);
[[nodiscard]] bool isVmDestroyed();

}  // namespace vm
