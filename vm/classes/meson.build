vm_sources += files('access.cpp', 'boot_class_path.cpp', 'definition.cpp', 'layout.cpp', 'link_messages.cpp',
  'loader_constraints.cpp', 'loading.cpp', 'method_tables.cpp', 'package_access.cpp', 'parallel_loading.cpp',
  'saved_error.cpp', 'zip_archive.cpp')
