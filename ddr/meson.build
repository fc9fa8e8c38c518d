ddr_lib = static_library('ddr', 'blob.cpp', 'dwarf_scanner.cpp',
  include_directories: root_include,
  dependencies: [fmt_dep, dependency('libdw')],
  override_options: ['optimization=1'])
ddr_dep = declare_dependency(link_with: ddr_lib, include_directories: root_include, dependencies: fmt_dep)
# Only the heap's walk needs to be quick, and these are slow to optimise.
inspector_needs = [ddr_dep, port_dep, dependency('zlib')]
inspector_walk = static_library('inspector_walk', 'inspect/heap_view.cpp', 'inspect/heap_commands.cpp',
  dependencies: inspector_needs, override_options: ['debug=false'])
inspector = static_library('inspector', 'compare.cpp', 'inspect/class_commands.cpp', 'inspect/commands.cpp',
  'inspect/frames.cpp', 'inspect/memory.cpp', 'inspect/report.cpp', 'inspect/runtime_view.cpp',
  'inspect/structure_commands.cpp', 'inspect/target.cpp', 'inspect/thread_commands.cpp',
  'inspect/trace_commands.cpp',
  dependencies: inspector_needs, override_options: ['optimization=g', 'debug=false'])
inspector_dep = declare_dependency(link_with: [inspector, inspector_walk], dependencies: inspector_needs)
ddr_generate = executable('ddr-generate', 'generate.cpp', dependencies: ddr_dep, link_args: fixed_address_link_args)

# One unit that includes every header, compiled with the VM's own flags, has all its layouts at a fraction of the cost
# of scanning the executable, and without linking it twice.
all_headers = custom_target('all-headers', output: 'all_headers.cpp', command: [files('include-headers'), '@OUTPUT@'],
  build_always_stale: true)
keep_all_types = ['-g', '-fno-eliminate-unused-debug-types']
keep_all_classes = cxx.first_supported_argument('-femit-class-debug-always', '-fstandalone-debug')
layouts = static_library('layouts', all_headers,
  cpp_args: keep_all_types + keep_all_classes + ['-DASMJIT_STATIC'],
  include_directories: root_include,
  dependencies: [jni_dep, agent_dep])
blob = custom_target('blob', input: layouts.extract_all_objects(recursive: false), output: 'vm.ddr',
  command: [ddr_generate, '@INPUT@', '@OUTPUT@', build_flags], install: true, install_dir: get_option('datadir') / 'vitrine')
embedded_blob = custom_target('embedded-blob', input: ['embedded_blob.s', blob], output: 'embedded_blob.o',
  command: [find_program('as'), '-I', '@OUTDIR@', '@INPUT0@', '-o', '@OUTPUT@'])
ddr_anchor_dep = declare_dependency(
  link_with: static_library('anchor', 'anchor.cpp', embedded_blob, include_directories: root_include))

# If the blob disagrees with the compiler about any size, offset or constant, this does not compile.
write_checks = executable('ddr-write-checks', 'test/write_checks.cpp', dependencies: [ddr_dep, port_dep],
  link_args: fixed_address_link_args, override_options: ['optimization=0'])
static_library('layout_checks',
  custom_target('layout-checks', input: blob, output: 'layout_checks.cpp', command: [write_checks, '@INPUT@', '@OUTPUT@']),
  cpp_args: ['-fno-access-control', '-DASMJIT_STATIC'], include_directories: root_include, dependencies: [jni_dep, agent_dep],
  override_options: ['optimization=0', 'debug=false'])

sample = static_library('sample', 'test/sample.cpp', cpp_args: keep_all_types, include_directories: root_include)
sample_objects = [sample.extract_all_objects(recursive: false)]
clang = find_program('clang++', 'clang++-19', required: false)
if clang.found()
  sample_objects += custom_target('clang-sample', input: 'test/sample.cpp', output: 'clang_sample.o',
    depend_files: 'test/sample.h',
    command: [clang, '-std=c++20', '-g', '-fno-eliminate-unused-debug-types', '-fstandalone-debug',
      '-I', meson.project_source_root(), '-c', '@INPUT@', '-o', '@OUTPUT@'])
endif
sample_blobs = []
foreach object : sample_objects
  name = 'sample@0@.ddr'.format(sample_blobs.length())
  sample_blobs += custom_target(name, input: object, output: name, command: [ddr_generate, '@INPUT@', '@OUTPUT@'],
    build_by_default: true)
endforeach
ddr_test = executable('ddr_test', 'test/ddr_test.cpp',
  cpp_args: ['-DSAMPLE_FOLDER="@0@"'.format(meson.current_build_dir()),
    '-DSAMPLE_COUNT=@0@'.format(sample_blobs.length())],
  dependencies: [ddr_dep, ddr_anchor_dep, gtest_dep],
  override_options: ['optimization=0'])
test('ddr', ddr_test, depends: sample_blobs, protocol: 'gtest')
