jit_sources += files(
  'block_order.cpp',
  'site_recorder.cpp',
)
