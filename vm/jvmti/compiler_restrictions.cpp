#include "vm/jvmti/compiler_restrictions.h"

#include "vm/jvmti/entry.h"
#include "vm/runtime/code_changes.h"

namespace vm::jvmti {

bool restrictCompiler(Thread* thread, std::atomic<bool>& restriction) {
  if (restriction) return true;
  if (currentStage() == Stage::OnLoad) {
    restriction = true;
  } else if (thread != nullptr) {
    changeCode(
        *thread, [&] { restriction = true; }, [](const CompiledMethod& /*code*/) { return true; });
  }
  return restriction;
}

}  // namespace vm::jvmti
