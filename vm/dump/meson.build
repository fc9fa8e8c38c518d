vm_sources += files('class_histogram.cpp', 'crash_report.cpp', 'dump_agents.cpp', 'failure_actions.cpp', 'hprof.cpp',
  'native_diagnostics.cpp')
