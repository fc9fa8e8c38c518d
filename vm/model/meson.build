vm_sources += files('class.cpp', 'class_versions.cpp', 'core_classes.cpp', 'global_roots.cpp', 'inner_classes.cpp', 'loader.cpp',
  'members.cpp', 'object.cpp', 'thread_list.cpp', 'typed_values.cpp', 'unframed_locks.cpp', 'vm.cpp')
