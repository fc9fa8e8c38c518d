ddr_lib = static_library('ddr', '../blob.cpp',
  include_directories: root_include, dependencies: fmt_dep, override_options: ['optimization=1', 'debug=false'])
ddr_dep = declare_dependency(link_with: ddr_lib, include_directories: root_include, dependencies: fmt_dep)
scanner_needs = [ddr_dep, dependency('libdw'), dependency('libelf')]
scanner_lib = static_library('scanner', 'dwarf_scanner.cpp', 'merge.cpp', 'type_names.cpp',
  dependencies: scanner_needs, override_options: ['optimization=1', 'debug=false'])
scanner_dep = declare_dependency(link_with: scanner_lib, dependencies: scanner_needs)
ddr_generate = executable('ddr-generate', 'generate.cpp', dependencies: scanner_dep, link_args: fixed_address_link_args,
  override_options: ['optimization=0', 'debug=false'])

# An object describes only what its code uses. This unit includes every header, and keeps all that they declare.
keep_everything = {
  'gcc': ['-g', '-O0', '-fno-eliminate-unused-debug-types', '-femit-class-debug-always', '-DASMJIT_STATIC'],
  'clang': ['-g', '-O0', '-fno-eliminate-unused-debug-types', '-fstandalone-debug', '-fkeep-static-consts', '-DASMJIT_STATIC'],
}
include_headers = files('include-headers')
all_headers = custom_target('all-headers', output: 'all_headers.cpp', build_always_stale: true, depends: event_forms,
  command: [include_headers, meson.project_source_root(), '@OUTPUT@', 'port', 'options', 'hooks', 'gc', 'vm', 'jit', 'ddr/anchor.h',
    event_forms[0].full_path()])
layouts = static_library('layouts', all_headers, cpp_args: [keep_everything[cxx.get_id()], creates_heap],
  include_directories: root_include, dependencies: [jni_dep, agent_dep])
headers_blob = custom_target('headers-blob', input: layouts.extract_all_objects(recursive: false), output: 'headers.ddr',
  command: [ddr_generate, '@OUTPUT@', '@INPUT@', build_flags])
