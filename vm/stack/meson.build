vm_sources += files('compiled_frame.cpp', 'frame_cursor.cpp', 'interpreted_frame.cpp', 'interrupted_stack.cpp',
  'physical_cursor.cpp', 'stack_guard.cpp', 'stack_image.cpp', 'stack_prefetch.cpp', 'thread_roots.cpp')
