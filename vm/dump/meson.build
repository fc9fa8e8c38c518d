vm_sources += files('crash_report.cpp', 'dump_agents.cpp', 'hprof.cpp', 'native_diagnostics.cpp')
