vm_sources += files(
  'help.cpp',
  'parsing.cpp',
  'registry.cpp',
  'standard/agent_commands.cpp',
  'standard/class_commands.cpp',
  'standard/code_commands.cpp',
  'standard/flag_commands.cpp',
  'standard/heap_commands.cpp',
  'standard/loader_commands.cpp',
  'standard/management_agent_commands.cpp',
  'standard/process_commands.cpp',
  'standard/thread_commands.cpp',
)
