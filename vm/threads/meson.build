vm_sources += files('internal_thread.cpp', 'monitors.cpp', 'teardown.cpp', 'thread_object.cpp', 'virtual_thread_object.cpp')
