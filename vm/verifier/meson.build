vm_sources += files('pending.cpp')
