vm_sources += files('bytecode.cpp', 'class_parser.cpp', 'constant_pool.cpp', 'descriptor.cpp', 'subroutines.cpp',
  'symbol.cpp')
