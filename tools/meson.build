executable('vm-ddr', 'vm_ddr.cpp', dependencies: inspector_dep, link_args: fixed_address_link_args,
  install: true)

executable('vm-gclog', 'vm_gclog.cpp', dependencies: gc_tools_dep, link_args: fixed_address_link_args,
  install: true)
executable('vm-gcscenario', 'vm_gcscenario.cpp', dependencies: gc_tools_dep, link_args: fixed_address_link_args,
  install: true)

test('fuzz', find_program('fuzz'), args: ['1', '2', meson.project_build_root() / 'fuzz'],
  env: {'VM': vm_exe.full_path()}, depends: vm_exe, timeout: 600)

if get_option('libfuzzer')
  subdir('libfuzzer')
endif
