vm_sources += files('added_overrides.cpp', 'compatibility.cpp', 'installation.cpp', 'redefinition.cpp', 'same_code.cpp')
