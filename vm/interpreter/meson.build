# Handlers end in tail calls, which only an optimising compiler makes.
interpreter_lib = static_library('interpreter', 'arithmetic.cpp', 'branches.cpp', 'calls.cpp', 'decoder.cpp', 'frames.cpp', 'objects.cpp', 'probes.cpp',
  'services.cpp', 'translator.cpp',
  include_directories: root_include, dependencies: fmt_dep, override_options: ['optimization=2', without_exceptions])
vm_sources += files('state_extractor.cpp')
