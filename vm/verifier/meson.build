vm_sources += files('inference.cpp', 'instructions.cpp', 'stack_maps.cpp', 'types.cpp', 'verifier.cpp')
