vm_sources += files('compiled_frame.cpp', 'stack_walker.cpp')
