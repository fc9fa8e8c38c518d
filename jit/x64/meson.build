jit_sources += files(
  'back_end.cpp',
  'disassembler.cpp',
  'emit_arithmetic.cpp',
  'emit_blocks.cpp',
  'emit_calls.cpp',
  'emit_control.cpp',
  'emit_memory.cpp',
  'emit_operands.cpp',
  'emit_vectors.cpp',
  'native_stubs.cpp',
  'select_instructions.cpp',
  'stubs.cpp',
)
