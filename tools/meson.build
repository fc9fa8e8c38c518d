executable('vm-ddr', 'vm_ddr.cpp', dependencies: inspector_dep, link_args: fixed_address_link_args,
  override_options: ['optimization=0'], install: true)

executable('vm-gclog', 'vm_gclog.cpp', dependencies: gc_tools_dep, link_args: fixed_address_link_args,
  override_options: ['optimization=0'], install: true)
executable('vm-gcscenario', 'vm_gcscenario.cpp', dependencies: gc_tools_dep, link_args: fixed_address_link_args,
  override_options: ['optimization=0'], install: true)

test('system-calls', find_program('../port/test/check-system-calls'),
  args: [options_lib, hooks_lib, gc_lib, gc_tools_lib, jit_lib, vm_lib, launcher_lib, ddr_lib, inspector, inspector_walk])

test('layers', find_program('check-layers'))
test('layer-checker', find_program('check-layers-test'))

test('option-manual', find_program('check-manual'), args: vm_exe)

test('fuzz', find_program('fuzz'), args: ['1', '16', meson.project_build_root() / 'fuzz'],
  env: {'VM': vm_exe.full_path()}, depends: vm_exe, timeout: 600)

wrapped_pass = '_ZN3jit17hoistBoundsChecksERNS_5GraphE'
faulty_vm = executable('faulty-vm', 'fuzzer/planted_bug.cpp', objects: vm_exe.extract_objects(vm_main_sources),
  cpp_args: '-DWRAPPED_PASS="@0@"'.format(wrapped_pass),
  link_whole: [vm_lib, launcher_lib],
  link_args: vm_link_args + ['-Wl,--strip-debug', '-Wl,--wrap=' + wrapped_pass],
  dependencies: [vm_libraries, ddr_anchor_dep, jit_dep])
test('fuzz-planted', find_program('fuzzer/finds-planted-bug'), args: [faulty_vm, meson.current_build_dir() / 'planted'],
  timeout: 600, suite: 'slow')

if get_option('libfuzzer')
  subdir('libfuzzer')
endif
