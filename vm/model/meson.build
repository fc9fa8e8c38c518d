vm_sources += files('class.cpp', 'global_roots.cpp', 'loader.cpp', 'members.cpp', 'thread_list.cpp', 'typed_values.cpp',
  'unframed_locks.cpp', 'vm.cpp')
