vm_sources += files('collection_lines.cpp', 'configuration.cpp', 'logging.cpp', 'options.cpp', 'output.cpp',
  'runtime_lines.cpp', 'selection.cpp', 'vm_output.cpp')
