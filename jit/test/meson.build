jit_test = executable('jit_test', 'ir_test.cpp', 'recorder_test.cpp', 'sandbox.cpp', 'text_parser.cpp',
  cpp_args: '-DIR_FOLDER="@0@"'.format(meson.current_source_dir() / 'ir'),
  override_options: ['optimization=0'],
  dependencies: [jit_dep, vm_dep, gtest_dep])
test('jit', jit_test, protocol: 'gtest')
