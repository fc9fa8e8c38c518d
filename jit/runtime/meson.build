jit_sources += files(
  'compiler_threads.cpp',
  'deoptimizer.cpp',
  'dependencies.cpp',
  'entry_points.cpp',
  'hot_code.cpp',
  'installed_code.cpp',
  'logs.cpp',
  'metering.cpp',
  'native_stub_cache.cpp',
  'pipeline.cpp',
  'tiering.cpp',
)
