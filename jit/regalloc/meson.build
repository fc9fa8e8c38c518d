jit_sources += files(
  'block_layout.cpp',
  'check_allocation.cpp',
  'lifetimes.cpp',
  'linear_scan.cpp',
  'park_vectors.cpp',
  'resolve_moves.cpp',
)
