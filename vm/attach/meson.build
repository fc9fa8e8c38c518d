vm_sources += files('commands.cpp', 'listener.cpp', 'protocol.cpp')
