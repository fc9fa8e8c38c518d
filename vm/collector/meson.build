vm_sources += files('collector_client.cpp', 'collector_thread.cpp')
