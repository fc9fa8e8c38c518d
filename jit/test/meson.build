jit_test = executable('jit_test', 'installed_code_test.cpp', 'ir_test.cpp', 'lowering_test.cpp', 'operations_test.cpp',
  'recorder_test.cpp', 'sandbox.cpp', 'sandbox_classes.cpp', 'text_parser.cpp',
  cpp_args: '-DTEST_FOLDER="@0@"'.format(meson.current_source_dir()),
  override_options: ['optimization=0'],
  dependencies: [jit_dep, vm_dep, gtest_dep])
test('jit', jit_test, protocol: 'gtest')

# The JDK's libjimage.so asks for libjvm.so, so this program stands in for that as `vm` does.
jdk_tables_test = executable('jdk_tables_test', 'jdk_tables_test.cpp', cpp_args: '-DJDK_HOME="@0@"'.format(jdk_home),
  link_whole: vm_lib, link_args: fixed_address_link_args + as_libjvm_link_args, override_options: ['optimization=0'],
  dependencies: [jit_dep, vm_libraries, dependency('gtest', main: true)])
test('jdk-tables', jdk_tables_test, protocol: 'gtest')
