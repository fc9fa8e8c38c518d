vm_sources += files('heap_roots.cpp', 'object_tags.cpp')
