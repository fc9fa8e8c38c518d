// The back end for x86-64 with AVX2, and with AVX-512 if the processor has it.
#pragma once

#include "jit/codegen/back_end.h"

namespace jit {

extern const BackEnd kX64;
extern const RegisterModel kX64Registers;

// The parts of kX64, for the files of this folder.
bool hasVectorInstructions(const VectorUnit& unit, const Node* node);
void selectVectorInstructions(Graph& graph);
void selectInstructions(Graph& graph, bool optimize);
MachineCode emitCode(Graph& graph, const Allocation& allocation, const CodeOptions& options);
std::string disassemble(const vm::CompiledMethod& code);

// Whether the instruction overwrites its first operand, and can read its second from memory.
bool isTwoOperandArithmetic(const Node* node);
// Whether the load reads fewer bytes than its result has.
bool isExtendingLoad(const Node* load);
// An atomic instruction has an operand in rax, so a wide reference is decoded into another register.
bool needsTemporaryForAddress(const Node* node);

}  // namespace jit
