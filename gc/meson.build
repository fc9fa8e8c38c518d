gc_lib = static_library('gc',
  'alignment.cpp', 'barrier.cpp', 'identity_hash.cpp', 'pins.cpp', 'settings.cpp',
  'spaces/bump_space.cpp', 'spaces/card_summary.cpp', 'spaces/free_list.cpp', 'spaces/prefaulter.cpp',
  'spaces/space.cpp', 'spaces/tenure_space.cpp', 'spaces/workers.cpp',
  'phases/changed_cards.cpp', 'phases/compactor.cpp', 'phases/concurrent_marker.cpp', 'phases/dirty_cards.cpp',
  'phases/evacuator.cpp', 'phases/heap_checker.cpp', 'phases/marker.cpp', 'phases/scavenger.cpp', 'phases/tracer.cpp',
  'phases/work_pool.cpp',
  'log/concurrent_elements.cpp', 'log/log_file.cpp', 'log/verbose_log.cpp', 'log/xml_log.cpp',
  'policies/background_thread.cpp', 'policies/card_cleaner.cpp', 'policies/card_writers.cpp',
  'policies/concurrent_collector.cpp', 'policies/concurrent_cycle.cpp',
  'policies/idle_watch.cpp', 'policies/pacer.cpp', 'policies/pause_goal.cpp', 'policies/scavenge_pages.cpp',
  'policies/schedule.cpp',
  'policies/counting.cpp', 'policies/create_heap.cpp', 'policies/default_sizes.cpp', 'policies/heap_image.cpp',
  'policies/gencon.cpp', 'policies/nogc.cpp', 'policies/nursery_tuning.cpp', 'policies/old_generation.cpp',
  'policies/immix.cpp', 'policies/mark_sweep.cpp', 'policies/policy.cpp', 'policies/refcount.cpp',
  'policies/semispace.cpp',
  cpp_args: '-mpopcnt',
  cpp_pch: precompiled_headers,
  dependencies: [port_dep, options_dep, hooks_dep])

gc_dep = declare_dependency(link_with: gc_lib, dependencies: [port_dep, options_dep, hooks_dep])

# For the targets whose code calls createHeap, however indirectly (alignment.h).
creates_heap = '-DGC_CREATES_HEAP'

# The collector with no Java, and the reader of its logs: for vm-gcscenario, vm-gclog and the tests.
gc_tools_deps = [gc_dep, dependency('pugixml')]
gc_tools_lib = static_library('gc_tools',
  'analysis/html_report.cpp', 'analysis/log_reader.cpp', 'analysis/summary.cpp',
  'scenario/element.cpp', 'scenario/parser.cpp', 'scenario/runner.cpp', 'scenario/shadow_heap.cpp',
  'scenario/standalone_client.cpp', 'scenario/standalone_threads.cpp',
  cpp_args: creates_heap,
  override_options: ['optimization=1', 'debug=false'],
  dependencies: gc_tools_deps)
gc_tools_dep = declare_dependency(link_with: gc_tools_lib, dependencies: gc_tools_deps)

gc_test = executable('gc_test', 'test/access_test.cpp', 'test/alignment_test.cpp', 'test/concurrent_log_test.cpp',
  'test/concurrent_test.cpp', 'test/pause_goal_test.cpp',
  'test/heap_test.cpp', 'test/tools_test.cpp',
  cpp_args: [creates_heap, '-DGC_SCENARIOS="@0@"'.format(meson.current_source_dir() / 'test' / 'scenarios')],
  override_options: ['optimization=g'],
  dependencies: [gc_tools_dep, gtest_dep])
test('gc', gc_test, protocol: 'gtest', timeout: 180)
