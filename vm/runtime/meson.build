vm_sources += files('allocation.cpp', 'allocation_reports.cpp', 'allocation_sampler.cpp', 'array_copy.cpp',
  'backtrace.cpp', 'code_changes.cpp',
  'exceptions.cpp', 'execution_events.cpp', 'mirrors.cpp', 'modules.cpp', 'process.cpp',
  'references.cpp', 'stack_memo.cpp', 'strings.cpp', 'truncated_files.cpp')
