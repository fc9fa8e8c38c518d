vm_sources += files('call_tree.cpp', 'profiler.cpp', 'report.cpp', 'sample.cpp')
