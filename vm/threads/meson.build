vm_sources += files('monitors.cpp')
