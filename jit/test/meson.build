jit_test = executable('jit_test', 'ir_test.cpp', 'lowering_test.cpp', 'operations_test.cpp', 'recorder_test.cpp', 'sandbox.cpp', 'sandbox_classes.cpp',
  'text_parser.cpp',
  cpp_args: '-DTEST_FOLDER="@0@"'.format(meson.current_source_dir()),
  override_options: ['optimization=0'],
  dependencies: [jit_dep, vm_dep, gtest_dep])
test('jit', jit_test, protocol: 'gtest')

test('jdk-tables', executable('jdk_tables_test', 'jdk_tables_test.cpp', cpp_args: '-DJDK_HOME="@0@"'.format(jdk_home),
  override_options: ['optimization=0'], dependencies: [jit_dep, vm_dep, gtest_dep]), protocol: 'gtest')
