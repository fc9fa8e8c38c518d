# asmjit is linked statically; of Capstone only the header is used, and the library is loaded when it is needed.
asmjit_dep = declare_dependency(dependencies: cxx.find_library('asmjit'), compile_args: '-DASMJIT_STATIC')

jit_sources = files('commands.cpp', 'options.cpp', 'debuginfo/recorder.cpp')
subdir('ir')
subdir('profile')
subdir('library')
subdir('frontend')
subdir('passes')
subdir('lowering')
subdir('regalloc')
subdir('codegen')
subdir('x64')
subdir('runtime')

jit_needs = [port_dep, hooks_dep, gc_dep, fmt_dep, asmjit_dep, dependency('zlib', static: true)]
jit_lib = static_library('jit', jit_sources, include_directories: root_include,
  cpp_pch: '../tools/precompiled/jit_headers.h', override_options: without_exceptions, dependencies: jit_needs)
jit_dep = declare_dependency(link_with: jit_lib, include_directories: root_include, dependencies: jit_needs)
