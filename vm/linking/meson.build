vm_sources += files('failed_selection.cpp', 'initialization.cpp', 'method_handles.cpp', 'resolution.cpp')
