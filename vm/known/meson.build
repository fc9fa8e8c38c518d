vm_sources += files('known.cpp')
