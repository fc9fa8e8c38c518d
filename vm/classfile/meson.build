vm_sources += files('attribute_checks.cpp', 'bytecode.cpp', 'class_parser.cpp', 'constant_pool.cpp',
  'descriptor.cpp', 'format_checks.cpp', 'subroutines.cpp', 'symbol.cpp')
