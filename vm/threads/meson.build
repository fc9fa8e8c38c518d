vm_sources += files('internal_thread.cpp', 'lock_reservation.cpp',
  'monitors.cpp', 'teardown.cpp', 'thread_object.cpp', 'virtual_thread_object.cpp')
