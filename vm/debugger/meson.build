vm_sources += files('breakpoints.cpp', 'frame_locals.cpp', 'value_types.cpp')
