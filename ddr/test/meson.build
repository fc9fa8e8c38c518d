samples = {'private_sample': 'private_sample.cpp'}
foreach name : ['sample', 'other_vm']
  samples += {name: custom_target(name + '-headers', output: name + '_headers.cpp', depend_files: name + '.h',
    command: [include_headers, meson.project_source_root(), '@OUTPUT@', 'ddr/test' / name + '.h', 'port/inspectable.h'])}
endforeach
sample_blobs = {}
foreach name, source : samples
  library = static_library(name, source, include_directories: root_include,
    cpp_args: name == 'private_sample' ? ['-g'] : keep_everything[cxx.get_id()])
  sample_blobs += {name: custom_target(name + '-blob', input: library.extract_all_objects(recursive: false),
    output: name + '.ddr', command: [ddr_generate, '@OUTPUT@', '@INPUT@'], build_by_default: true)}
endforeach

# If a blob disagrees with the compiler about any size, offset, bit-field or constant, this does not compile.
write_checks = executable('ddr-write-checks', 'write_checks.cpp', dependencies: [ddr_dep, port_dep],
  link_args: fixed_address_link_args, override_options: ['optimization=0'])
checks = []
foreach name, checked : {'headers': [headers_blob, 'ddr/generator/all_headers.cpp'],
    'sample': [sample_blobs['sample'], 'ddr/test/sample_headers.cpp'],
    'private': [sample_blobs['private_sample'], 'ddr/test/private_sample.cpp']}
  checks += custom_target(name + '-checks', input: checked[0], output: name + '_checks.cpp',
    command: [write_checks, '@INPUT@', checked[1], '@OUTPUT@'])
endforeach
static_library('layout_checks', checks, cpp_args: ['-w', '-fno-access-control', '-fno-sanitize=all', '-DASMJIT_STATIC',
    creates_heap],
  include_directories: root_include, dependencies: [jni_dep, agent_dep],
  override_options: ['optimization=2', 'debug=false'])

ddr_test = executable('ddr_test', 'blob_test.cpp', 'inspector_test.cpp',
  cpp_args: ['-DSAMPLE_FOLDER="@0@"'.format(meson.current_build_dir()),
    '-DVM_HAS_DEBUG_INFORMATION=@0@'.format(get_option('debug'))],
  dependencies: [scanner_dep, inspector_dep, gtest_dep],
  override_options: ['optimization=0', 'debug=false'])
test('ddr', ddr_test, protocol: 'gtest', timeout: 120)

roots = [meson.project_source_root(), meson.project_build_root()]
if sanitizers == 'none' and cxx.get_id() == 'gcc'
  test('ddr-compilers', find_program('check-compilers'), timeout: 120, suite: 'slow',
    args: [roots, jdk_home, 'clang++-19', keep_everything['clang'], creates_heap, build_flags,
      get_option('assertions') ? '-DVM_ASSERTIONS' : []])
  test('ddr-rebuilds', find_program('check-rebuilds'), timeout: 600, suite: 'slow',
    env: {'CXX': ' '.join(cxx.cmd_array())},
    args: [roots, '-Djdk=' + jdk_home, '-Dassertions=@0@'.format(get_option('assertions'))])
  # One source that takes types from a precompiled header. The header has no object, and must be passed over.
  test('ddr-private-layouts', find_program('../../tools/check-private-layouts'), timeout: 120,
    env: {'BUILD': meson.project_build_root()}, depends: write_checks,
    args: files('../../vm/dump/dump_agents.cpp', '../../tools/precompiled/vm_headers.h'))
endif
