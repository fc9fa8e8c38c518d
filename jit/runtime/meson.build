jit_sources += files(
  'deoptimizer.cpp',
  'dependencies.cpp',
  'entry_points.cpp',
  'installed_code.cpp',
  'library_helpers.cpp',
  'logs.cpp',
  'profile.cpp',
  'tiering.cpp',
)
