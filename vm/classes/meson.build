vm_sources += files('access.cpp', 'boot_class_path.cpp', 'class_resolution.cpp', 'definition.cpp', 'layout.cpp',
  'link_messages.cpp', 'loader_constraints.cpp', 'loading.cpp', 'member_lookup.cpp', 'method_tables.cpp',
  'package_access.cpp', 'parallel_loading.cpp', 'saved_error.cpp', 'unloading.cpp', 'zip_archive.cpp')
