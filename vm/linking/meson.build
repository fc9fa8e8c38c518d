vm_sources += files('initialization.cpp', 'method_handles.cpp', 'resolution.cpp')
