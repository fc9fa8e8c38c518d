vm_sources += files('code_cache.cpp', 'compiled_frame.cpp', 'debug_info.cpp', 'state_extractor.cpp')
