vm_sources += files('monitors.cpp', 'teardown.cpp', 'thread_object.cpp', 'virtual_thread_object.cpp')
