vm_sources += files('bytecode.cpp', 'constant_pool.cpp', 'descriptor.cpp', 'symbol.cpp')
