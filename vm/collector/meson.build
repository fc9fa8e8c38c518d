vm_sources += files('collector_client.cpp')
