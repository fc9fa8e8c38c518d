vm_sources += files(
  'array_functions.cpp',
  'checker.cpp',
  'core_functions.cpp',
  'environment.cpp',
  'invocation.cpp',
  'jvm_entries.cpp',
  'jvm_forwarders.cpp',
  'jvm_verifier_entries.cpp',
  'member_functions.cpp',
  'native_call.cpp',
  'native_linking.cpp',
)
