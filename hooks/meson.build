hooks_generate = executable('hooks-generate', 'generator/main.cpp',
  include_directories: root_include, dependencies: fmt_dep, link_args: fixed_address_link_args,
  override_options: ['optimization=0', 'debug=false'])
subdir('vitrine')

agent_dep = declare_dependency(sources: event_forms[0], include_directories: '.')
import('pkgconfig').generate(name: 'vitrine-agent', description: 'The C interface for agents of the Vitrine Java VM',
  subdirs: '.', install_dir: get_option('datadir') / 'pkgconfig')

hooks_lib = static_library('hooks', 'channel.cpp', event_forms[1], cpp_args: '-DVITRINE_IS_THE_VM',
  dependencies: [agent_dep, port_dep])
hooks_dep = declare_dependency(link_with: hooks_lib, dependencies: port_dep)

subdir('examples')

test('hooks', executable('hooks_test', 'test/hooks_test.cpp', 'test/released_interface_test.cpp',
  cpp_args: ['-DVITRINE_IS_THE_VM', '-DRELEASED_EVENTS="@0@/test/released_events.txt"'.format(meson.current_source_dir())],
  dependencies: [hooks_dep, agent_dep, gtest_dep],
  override_options: ['optimization=0']), protocol: 'gtest')
test('event-manual', find_program('diff'), args: ['-u', files('../docs/events.md'), event_forms[2]])
