vm_sources += files('compiled_frame.cpp', 'interpreted_frame.cpp', 'stack_walker.cpp')
