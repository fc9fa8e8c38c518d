vm_sources += files('c_calls.cpp', 'native_table.cpp')
