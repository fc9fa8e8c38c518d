// Bytecode verification (JVMS 4.10).
#pragma once

#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

// By type checking from version 50, and by type inference up to it. May load classes.
Result<> verifyClass(Thread& thread, Class& type);

}  // namespace vm
