jit_sources += files(
  'dead_code.cpp',
  'passes.cpp',
  'phis.cpp',
  'values.cpp',
)
