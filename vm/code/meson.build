vm_sources += files('code_cache.cpp', 'debug_info.cpp', 'decoded_method.cpp', 'native_signature.cpp', 'vector_settings.cpp')
