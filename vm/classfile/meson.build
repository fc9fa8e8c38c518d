vm_sources += files('annotations.cpp', 'bytecode.cpp', 'constant_pool.cpp', 'descriptor.cpp', 'symbol.cpp')
