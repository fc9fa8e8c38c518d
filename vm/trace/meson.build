vm_sources += files('chrome_trace.cpp', 'commands.cpp', 'listener_report.cpp', 'record.cpp', 'ring.cpp', 'settings.cpp', 'trace_file.cpp',
  'tracer.cpp')
