vm_sources += files('attribute_checks.cpp', 'class_parser.cpp', 'format_checks.cpp')
