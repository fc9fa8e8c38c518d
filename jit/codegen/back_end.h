// What a processor's back end supplies. Everything else in the compiler is shared by all processors.
#pragma once

#include <string>

#include "jit/codegen/machine_code.h"
#include "jit/regalloc/allocation.h"
#include "vm/code/vector_settings.h"

namespace vm {
struct CompiledMethod;
}

namespace jit {

struct BackEnd {
  bool (*hasVectorInstructions)(const VectorUnit& unit, const Node* node);
  const RegisterModel& registers;
  // Rewrites a lowered graph into the shapes that the processor has instructions for.
  void (*selectInstructions)(Graph& graph, bool optimize);
  MachineCode (*emitCode)(Graph& graph, const Allocation& allocation, const CodeOptions& options);
  std::string (*disassemble)(const vm::CompiledMethod& code);

  [[nodiscard]] VectorUnit vectorUnit(const vm::VectorSettings& settings) const {
    return {settings.vectorBytes(), settings.usesAvx512(), hasVectorInstructions};
  }
};

}  // namespace jit
