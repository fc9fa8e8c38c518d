// The bytecode verifier (JVMS 4.10). It proves that a class's code is type safe, so the interpreter and the compiler
// need no checks of their own for operand types or stack depth.
#pragma once

#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

// Verifies by type checking from class-file version 50 on, and by type inference before that. Version 50 falls back to
// inference if type checking fails, as JVMS 4.10 allows. This may load classes. `type` may be a later version of a
// class.
Result<> verifyClass(Thread& thread, Class& type);

}  // namespace vm
