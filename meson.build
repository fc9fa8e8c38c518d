project('vitrine', 'cpp', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0.1',
  default_options: ['cpp_std=c++20', 'warning_level=2', 'werror=true', 'optimization=2', 'debug=true', 'b_staticpic=false'])

cxx = meson.get_compiler('cpp')
root_include = include_directories('.')

# Executables sit at a fixed address below 2 GB (port/address_map.h), so a pointer to VM code or data fits in 32 bits.
add_project_arguments('-fno-pie', '-fno-strict-aliasing', '-fno-math-errno', '-ffp-contract=off', '-Wno-invalid-offsetof',
  '-Wno-missing-field-initializers', language: 'cpp')
# Following every variable through optimised code costs a tenth of the build; debuggers still see most.
add_project_arguments(cxx.get_supported_arguments('-fno-var-tracking-assignments'), language: 'cpp')
if get_option('b_lto')
  error('link-time optimisation (b_lto) is not supported: the alignment of objects could be read before it is set (gc/alignment.h)')
endif
sanitizers = get_option('b_sanitize')
if sanitizers.contains('undefined')
  # The check of function types reads what stands before a function, and compiled Java code has nothing there.
  add_project_arguments('-fno-sanitize-recover=all', cxx.get_supported_arguments('-fno-sanitize=function'), language: 'cpp')
endif
if get_option('libfuzzer')
  add_project_arguments('-fsanitize=fuzzer-no-link',
    '-fsanitize-coverage-allowlist=' + meson.project_source_root() / 'tools/libfuzzer/instrumented.txt', language: 'cpp')
endif
build_flags = []
foreach flag, is_on : {'VM_ASSERTIONS': get_option('assertions'), 'VM_SANITIZED': sanitizers != 'none',
    'VM_ADDRESS_SANITIZER': sanitizers.contains('address')}
  build_flags += '@0@=@1@'.format(flag, is_on.to_int())
  add_project_arguments(is_on ? ['-D' + flag] : [], language: 'cpp')
endforeach
fixed_address_link_args = ['-no-pie', '-Wl,-Ttext-segment=0x70000000']
# gold is quicker, but warns at length of a sanitizer's symbols.
fixed_address_link_args += sanitizers == 'none' ? ['-fuse-ld=gold'] : []
if sanitizers == 'thread' and cxx.get_id() == 'clang'
  # As a C++ driver, it would link an operator new that clashes with port's.
  fixed_address_link_args += ['--driver-mode=gcc', '-lstdc++', '-lm']
endif

jdk_home = get_option('jdk')
installed_home = 'lib/vitrine'
jni_dep = declare_dependency(
  include_directories: include_directories(jdk_home / 'include', jdk_home / 'include/linux', is_system: true))
fmt_dep = dependency('fmt')
precompiled_headers = '../tools/precompiled/common_headers.h'  # from a subsystem's folder
# Nothing in the runtime or the compiler throws, and the code to unwind them is slow to build.
without_exceptions = 'cpp_eh=none'
threads_dep = dependency('threads')
gtest_dep = declare_dependency(dependencies: dependency('gtest', main: true), link_args: fixed_address_link_args)

subdir('port')
subdir('options')
subdir('hooks')
subdir('gc')
subdir('ddr/generator')
# The compiler needs only the headers of vm/, and vm/ links the executable, so the compiler's library comes first.
subdir('jit')
subdir('vm')
subdir('ddr')
subdir('jit/test')
subdir('tools')
subdir('install')
subdir('java-tests')
