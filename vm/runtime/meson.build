vm_sources += files('allocation.cpp', 'allocation_sampler.cpp', 'execution_events.cpp', 'array_copy.cpp', 'backtrace.cpp',
  'exceptions.cpp', 'mirrors.cpp', 'modules.cpp', 'process.cpp', 'references.cpp', 'strings.cpp', 'truncated_files.cpp')
