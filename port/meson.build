# clang 18 and later mangle some of fmt's templates differently from the g++ that built the shared library.
port_lib = static_library('port', cxx.get_id() == 'clang' ? ['static_fmt.cpp'] : [],
  'check.cpp', 'control_groups.cpp', 'core_file.cpp', 'escape.cpp', 'faults.cpp', 'file.cpp', 'file_name.cpp',
  'image_file.cpp', 'instruction.cpp', 'library.cpp', 'limits.cpp', 'local_socket.cpp', 'locale_text.cpp',
  'lock_counts.cpp', 'lock_order.cpp', 'machine.cpp', 'mapping_ledger.cpp', 'memory.cpp', 'memory_checker.cpp',
  'native_stack.cpp',
  'output_file.cpp', 'page_map.cpp', 'private_folder.cpp', 'process_barrier.cpp', 'reservation.cpp',
  'rewritable_file.cpp', 'sampler.cpp',
  'sanitizer.cpp', 'shared_file.cpp', 'shell.cpp', 'signal_chain.cpp', 'signals.cpp', 'statistics.cpp', 'sync.cpp',
  'system.cpp', 'thread.cpp', 'thread_exit.cpp', 'time.cpp', 'virtual_memory.cpp',
  include_directories: root_include,
  cpp_pch: precompiled_headers,
  implicit_include_directories: false,  # or port/time.h would hide <time.h>
  dependencies: [fmt_dep, threads_dep])

port_dep = declare_dependency(link_with: port_lib, include_directories: root_include,
  dependencies: [fmt_dep, threads_dep])

port_test = executable('port_test', 'test/control_groups_test.cpp',
  'test/diagnostics_test.cpp', 'test/output_file_test.cpp', 'test/port_test.cpp',
  'operator_new.cpp', implicit_include_directories: false,
  override_options: ['optimization=0'], dependencies: [port_dep, gtest_dep])
test('port', port_test, protocol: 'gtest')

# The checks exist only with assertions, so this test has its own copy of the files that make them.
lock_order_test = executable('lock_order_test', 'test/lock_order_test.cpp', 'lock_order.cpp', 'sync.cpp',
  cpp_args: '-DVM_ASSERTIONS', implicit_include_directories: false,
  override_options: ['optimization=0'], dependencies: [port_dep, gtest_dep])
test('lock-order', lock_order_test, protocol: 'gtest')
test('thread-safety', find_program('test/check-thread-safety'))
