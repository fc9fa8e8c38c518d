vm_sources += files('allocation.cpp', 'allocation_sampler.cpp', 'announcements.cpp', 'array_copy.cpp',
  'collector_client.cpp', 'exceptions.cpp', 'global_roots.cpp', 'monitors.cpp', 'stack_walker.cpp', 'threads.cpp',
  'typed_values.cpp', 'unframed_locks.cpp', 'vm.cpp')
