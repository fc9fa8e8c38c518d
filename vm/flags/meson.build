vm_sources += files('fixed_flags.cpp', 'flags.cpp', 'parsing.cpp', 'tuning_flags.cpp')
