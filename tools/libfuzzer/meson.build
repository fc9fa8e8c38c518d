fuzzer_link_args = fixed_address_link_args + ['-fsanitize=fuzzer']
executable('blobs', 'blobs.cpp', dependencies: inspector_dep, link_args: fuzzer_link_args)
executable('cores', 'cores.cpp', dependencies: inspector_dep, link_args: fuzzer_link_args)
executable('options', 'options.cpp', link_whole: launcher_lib, dependencies: [vm_dep, jit_dep],
  link_args: fuzzer_link_args)
without_main = run_command(cxx.cmd_array(), '-print-file-name=libclang_rt.fuzzer_no_main-x86_64.a', check: true)
executable('class-files', 'class_files.cpp', link_whole: [vm_lib, launcher_lib],
  dependencies: [vm_libraries, ddr_anchor_dep],
  link_args: fixed_address_link_args + as_libjvm_link_args + [without_main.stdout().strip()])
