jit_sources += files(
  'control_flow.cpp',
  'facts.cpp',
  'fold.cpp',
  'graph.cpp',
  'printer.cpp',
  'proofs.cpp',
  'stamp.cpp',
  'verifier.cpp',
)
