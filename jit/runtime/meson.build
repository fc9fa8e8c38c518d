jit_sources += files(
  'deoptimizer.cpp',
  'dependencies.cpp',
  'entry_points.cpp',
  'installed_code.cpp',
  'logs.cpp',
  'metering.cpp',
  'native_stub_cache.cpp',
  'pipeline.cpp',
  'tiering.cpp',
)
