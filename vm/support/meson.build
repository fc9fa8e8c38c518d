vm_sources += files('arena.cpp', 'text.cpp')
