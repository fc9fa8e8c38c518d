#include "vm/jvmti/registry.h"

#include "port/memory.h"

namespace vm::jvmti {
namespace {

jvmtiError reservedFunction() { return JVMTI_ERROR_NOT_AVAILABLE; }

const Registry& fillRegistry() {
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  Registry& filled = *new Registry;
  for (size_t number = 1; number <= sizeof(Functions) / sizeof(void*); ++number)
    filled.functions.slot<jvmtiError()>(static_cast<int>(number)) = reservedFunction;
#define JVMTI_PART(add) add(filled);
#include "vm/jvmti/parts.def"
  return filled;
}

}  // namespace

const Registry& registry() {
  static const Registry& filled = fillRegistry();
  return filled;
}

}  // namespace vm::jvmti
