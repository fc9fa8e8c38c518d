vm_sources += files('call_tree.cpp', 'commands.cpp', 'profiler.cpp', 'report.cpp', 'sample.cpp')
