vm_sources += files(
  'capabilities.cpp',
  'entry.cpp',
  'environment.cpp',
  'environment_functions.cpp',
  'events.cpp',
  'identifiers.cpp',
  'post.cpp',
  'registry.cpp',
  'thread_view.cpp',
)
