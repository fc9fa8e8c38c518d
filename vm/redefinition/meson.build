vm_sources += files('compatibility.cpp', 'installation.cpp', 'redefinition.cpp', 'same_code.cpp')
