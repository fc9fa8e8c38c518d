# generator/ is entered earlier, since vm/blob/ needs it.
custom_target('blob-copy', input: blob, output: 'vm.ddr', command: ['cp', '@INPUT@', '@OUTPUT@'],
  install: true, install_dir: get_option('datadir') / 'vitrine')

# Only the heap's walk needs to be quick, and these are slow to optimise.
inspector_needs = [ddr_dep, port_dep, dependency('zlib')]
inspector_walk = static_library('inspector_walk', 'inspect/heap_view.cpp', 'inspect/heap_commands.cpp',
  'inspect/memory.cpp', dependencies: inspector_needs, override_options: ['debug=false'])
inspector = static_library('inspector', 'compare.cpp', 'inspect/class_commands.cpp', 'inspect/commands.cpp',
  'inspect/concurrent_view.cpp',
  'inspect/frames.cpp', 'inspect/lock_commands.cpp', 'inspect/report.cpp', 'inspect/runtime_view.cpp',
  'inspect/held_thread.cpp', 'inspect/stack_image_view.cpp',
  'inspect/structure_commands.cpp', 'inspect/target.cpp', 'inspect/thread_commands.cpp',
  'inspect/trace_commands.cpp', 'inspect/virtual_threads.cpp',
  cpp_pch: precompiled_headers, dependencies: inspector_needs, override_options: ['optimization=g', 'debug=false'])
inspector_dep = declare_dependency(link_with: [inspector, inspector_walk], dependencies: inspector_needs)

subdir('test')
