vm_sources += files('arena.cpp')
