jit_sources += files(
  'base64.cpp',
  'big_integers.cpp',
  'checksums.cpp',
  'ciphers.cpp',
  'digests.cpp',
  'hashes.cpp', 'helpers.cpp',
  'runtime_calls.cpp',
  'strings.cpp',
)
