launcher_lib = static_library('launcher',
  'arguments.cpp', 'java_home.cpp', 'jdk_tools.cpp',
  'launcher.cpp', 'launch_options.cpp', 'options.cpp', 'process_options.cpp', 'program.cpp', 'release_options.cpp',
  'runtime_options.cpp', 'sharing.cpp',
  cpp_args: ['-DJDK_HOME="@0@"'.format(jdk_home), '-DVM_VERSION="@0@"'.format(meson.project_version())],
  include_directories: root_include,
  cpp_pch: '..' / precompiled_headers,
  dependencies: [jni_dep, port_dep],
  override_options: ['optimization=1', without_exceptions])
