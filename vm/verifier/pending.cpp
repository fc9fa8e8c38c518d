// Not written yet: until they are, classes are accepted unchecked and null pointers go unexplained.
#include "vm/classfile/format_checks.h"
#include "vm/jdk/null_pointer_message.h"
#include "vm/verifier/verifier.h"

namespace vm {

Problem checkConstantPool(const ConstantPool& /*pool*/, int /*version*/) { return std::nullopt; }
Problem checkDeclarations(const ParsedClass& /*parsed*/) { return std::nullopt; }
Result<> verifyClass(Thread& /*thread*/, Class& /*type*/) { return {}; }
std::string explainNullPointer(const Method& /*method*/, int /*bci*/) { return {}; }

}  // namespace vm
