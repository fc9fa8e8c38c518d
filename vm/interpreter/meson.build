vm_sources += files('arithmetic.cpp', 'branches.cpp', 'calls.cpp', 'decoder.cpp', 'frames.cpp', 'objects.cpp',
  'translator.cpp')
