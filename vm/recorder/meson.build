vm_sources += files('chunk_file.cpp', 'class_extension.cpp', 'code_events.cpp', 'commands.cpp', 'configuration.cpp',
  'constants.cpp', 'creation.cpp', 'descriptions.cpp', 'encoding.cpp', 'event_classes.cpp', 'event_types.cpp',
  'event_writers.cpp', 'heap_events.cpp', 'log.cpp', 'natives.cpp', 'recorder.cpp', 'recording.cpp',
  'sample_buffer.cpp', 'samples.cpp', 'schema.cpp', 'stack_traces.cpp', 'storage.cpp', 'system_events.cpp',
  'thread_events.cpp', 'vm_events.cpp')
