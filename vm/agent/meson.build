vm_sources += files('agents.cpp', 'dictionary.cpp', 'event_functions.cpp', 'system_functions.cpp',
  'thread_functions.cpp')
