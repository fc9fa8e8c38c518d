vm_sources += files('debugged_thread.cpp')
