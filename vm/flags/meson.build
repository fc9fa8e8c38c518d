vm_sources += files('flags.cpp', 'foreign_flags.cpp', 'parsing.cpp')
