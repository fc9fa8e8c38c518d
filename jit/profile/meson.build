jit_sources += files(
  'profile.cpp',
)
