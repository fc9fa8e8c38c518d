vm_sources = []
subdir('support')
subdir('classfile')
subdir('model')
subdir('parser')
subdir('analysis')
subdir('code')
subdir('stack')
subdir('calls')
subdir('known')
subdir('runtime')
subdir('flags')
subdir('logging')
subdir('threads')
subdir('classes')
subdir('verifier')
subdir('linking')
subdir('continuations')
subdir('probes')
subdir('interpreter')
subdir('redefinition')
subdir('debugger')
subdir('commands')
subdir('jdk')
subdir('jni')
subdir('heap')
subdir('jvmti')
subdir('collector')
subdir('dump')
subdir('trace')
subdir('agent')
subdir('attach')
subdir('profiler')
subdir('recorder')
subdir('snapshot')
subdir('launcher')

# Static, so that a start has fewer libraries to load.
vm_libraries = [gc_dep, hooks_dep, port_dep, jni_dep, dependency('libffi', static: true), dependency('zlib', static: true)]
vm_lib = static_library('vm', vm_sources, link_whole: interpreter_lib, include_directories: root_include,
  cpp_pch: '../tools/precompiled/vm_headers.h', override_options: without_exceptions, dependencies: [vm_libraries, agent_dep])
vm_dep = declare_dependency(link_with: vm_lib, include_directories: root_include, dependencies: vm_libraries)

linked_libraries = [port_lib, options_lib, hooks_lib, gc_lib, jit_lib, interpreter_lib, vm_lib, launcher_lib]
subdir('blob')

# The executable is also the libjvm.so that the JDK's libraries ask for, so HotSpot is never loaded.
# Of the two linkers, only bfd gives an executable a soname.
exports_map = meson.current_source_dir() / 'jni/exports.map'
if sanitizers != 'none'
  # The JDK's libraries must see the sanitizer's malloc too.
  configure_file(input: exports_map, output: 'exports.map', command: ['sed', '/local:/d', '@INPUT@'], capture: true)
  exports_map = meson.current_build_dir() / 'exports.map'
endif
as_libjvm_link_args = ['-fuse-ld=bfd', '-rdynamic', '-Wl,--build-id', '-Wl,-soname,libjvm.so',
  '-Wl,--version-script=' + exports_map]
vm_main_sources = files('main.cpp', '../port/no_destructors.cpp', '../port/operator_new.cpp', '../port/static_fmt.cpp')
vm_link_args = fixed_address_link_args + as_libjvm_link_args + ['-static-libstdc++', '-static-libgcc',
  '-Wl,--wrap=__cxa_atexit']
vm_exe = executable('vm', vm_main_sources,
  link_whole: [vm_lib, launcher_lib],
  link_args: vm_link_args,
  link_depends: 'jni/exports.map',
  install: true,
  install_dir: installed_home / 'bin',
  dependencies: [vm_libraries, ddr_anchor_dep, jit_dep])
vm_snapshot = custom_target('snapshot', output: 'vm.snapshot', command: [vm_exe, '-Xshare:dump=@OUTPUT@'],
  env: {'JAVA_HOME': jdk_home}, build_by_default: true, install: true, install_dir: installed_home / 'bin')

test('launcher', executable('launcher_test', 'launcher/test/options_test.cpp', link_whole: launcher_lib,
  dependencies: [vm_dep, gtest_dep], override_options: ['optimization=0']), protocol: 'gtest')
test('vm', executable('vm_test', 'test/arena_test.cpp', 'test/classfile_test.cpp', 'test/frame_cursor_test.cpp',
  'test/roots_test.cpp', cpp_args: creates_heap,
  dependencies: [vm_dep, gtest_dep], override_options: ['optimization=0']), protocol: 'gtest')
