java_tests = executable('java-tests', 'driver/cases.cpp', 'driver/java_test.cpp',
  cpp_args: [
    '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
    '-DJDK_HOME="@0@"'.format(jdk_home),
  ],
  include_directories: root_include,
  dependencies: [dependency('catch2'), cxx.find_library('Catch2WithMain')],
  link_args: fixed_address_link_args,
  override_options: ['optimization=0', 'debug=false'])

# The longest suites have the highest priority, so that none is left running alone at the end.
modes = {'default': 1, 'int': 0, 'jit': 0, 'gc': 0, 'wide': 0, 'concurrent': 0}
foreach mode, priority : modes
  test('java-' + mode, java_tests, args: ['[mode-@0@]'.format(mode)], env: {'JAVA_HOME': jdk_home}, timeout: 1800,
    priority: priority)
endforeach

# The suites of another JDK are skipped unless the environment says where that JDK is.
on_jdk = find_program('on-jdk')
foreach release : ['21', '25']
  test('jdk-tables-' + release, on_jdk, args: [release, jdk_tables_test])
  foreach mode, priority : modes
    test('java-@0@-@1@'.format(mode, release), on_jdk,
      args: [release, java_tests, '[mode-@0@]~[modern]~[other-jdks-slow]'.format(mode)], timeout: 1800, priority: priority)
  endforeach
  test('java-modern-' + release, on_jdk, args: [release, java_tests, '[modern]'], timeout: 1800)
  test('java-slow-' + release, on_jdk, args: [release, java_tests, '[other-jdks-slow]~[modern]'], timeout: 1800,
    priority: 1, suite: 'slow')
endforeach

shared_module('jni_tests', 'jni/jni_tests.c', 'jni/stub_tests.c',
  c_args: ['-Wno-unused-parameter', '-fno-sanitize=all'], dependencies: [jni_dep, threads_dep])
shared_module('neighbour_tests', 'jni/neighbour_tests.c',
  c_args: ['-Wno-unused-parameter', '-D_GNU_SOURCE', '-U_FILE_OFFSET_BITS', '-fno-sanitize=all'],
  dependencies: [jni_dep, threads_dep])
foreach name : ['counting_agent', 'probing_agent']
  shared_module(name, 'agents' / name + '.c', c_args: ['-Wno-unused-parameter', '-D_GNU_SOURCE'],
    dependencies: [agent_dep, jni_dep, threads_dep])
endforeach
shared_module('first_version_agent', 'agents/first_version_agent.c', c_args: '-Wno-unused-parameter')
shared_module('heap_agent', 'agents/heap_agent.c', c_args: '-Wno-unused-parameter', dependencies: jni_dep)
foreach name, fault : {'without_unload': 'NO_UNLOAD', 'without_version': 'NO_VERSION', 'from_the_future': 'VERSION=99',
    'that_refuses': 'VERSION=1'}
  shared_module('agent_' + name, 'agents/faulty_agent.c', c_args: ['-Wno-unused-parameter', '-D' + fault])
endforeach
foreach name : ['frames_agent', 'jvmti_agent', 'jvmti_bridge']
  shared_module(name, 'agents' / name + '.c', c_args: ['-Wno-unused-parameter', '-D_GNU_SOURCE'],
    dependencies: [jni_dep, threads_dep])
endforeach
