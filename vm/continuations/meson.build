vm_sources += files('continuations.cpp', 'stack_chunk.cpp', 'thaw.cpp', 'virtual_monitors.cpp')
