vm_sources += files('arena.cpp', 'release_file.cpp', 'text.cpp')
