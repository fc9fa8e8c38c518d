vm_sources += files('native_table.cpp')
