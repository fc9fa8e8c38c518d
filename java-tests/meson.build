java_tests = executable('java-tests', 'driver/java_test.cpp', 'driver/main.cpp',
  cpp_args: [
    '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
    '-DJDK_HOME="@0@"'.format(jdk_home),
  ],
  include_directories: root_include,
  dependencies: dependency('catch2'),
  link_args: fixed_address_link_args,
  override_options: ['optimization=0', 'debug=false'])

foreach mode : ['default', 'int', 'jit', 'gc']
  test('java-' + mode, java_tests, args: ['[mode-@0@]'.format(mode)], timeout: 1800)
endforeach

shared_module('jni_tests', 'jni/jni_tests.c', c_args: '-Wno-unused-parameter', dependencies: [jni_dep, threads_dep])
