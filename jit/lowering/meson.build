jit_sources += files(
  'allocation.cpp',
  'barriers.cpp',
  'constants.cpp',
  'dispatch.cpp',
  'expansion.cpp',
  'interface_table.cpp',
  'locks.cpp',
  'lower.cpp',
  'null_checks.cpp',
  'type_tests.cpp',
)
