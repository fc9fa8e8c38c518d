jit_sources += files(
  'arena.cpp',
  'barriers.cpp',
  'checker.cpp',
  'control_flow.cpp',
  'facts.cpp',
  'fold.cpp',
  'graph.cpp',
  'names.cpp',
  'operations.cpp',
  'printer.cpp',
  'proofs.cpp',
  'stamp.cpp',
)
