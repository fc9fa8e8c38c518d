vm_sources += files('access.cpp', 'class.cpp', 'control_flow.cpp', 'definition.cpp', 'frame_trimming.cpp',
  'initialization.cpp', 'layout.cpp', 'link_messages.cpp', 'loader.cpp', 'loader_constraints.cpp', 'loading.cpp', 'members.cpp',
  'method_tables.cpp', 'modules.cpp', 'package_access.cpp', 'parallel_loading.cpp', 'resolution.cpp', 'saved_error.cpp')
