# In a folder of this name, so that agents include <vitrine/agent.h> from the build as they do from an install.
event_forms = custom_target('event-forms', input: 'agent.h.in',
  output: ['agent.h', 'event_types.cpp', 'events.md'],
  command: [hooks_generate, '@OUTPUT@', '@INPUT@'],
  install: true, install_dir: [get_option('includedir') / 'vitrine', false, false])
