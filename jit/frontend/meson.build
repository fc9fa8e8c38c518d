jit_sources += files(
  'builder.cpp',
  'heap_constants.cpp',
  'intrinsics.cpp',
  'intrinsics_memory.cpp',
  'intrinsics_objects.cpp',
  'method_shape.cpp',
  'parse_blocks.cpp',
  'parse_bytecodes.cpp',
  'parse_calls.cpp',
  'parse_events.cpp',
  'parse_objects.cpp',
)
