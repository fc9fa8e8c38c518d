foreach name : ['allocations', 'calls', 'contention']
  shared_module(name, name + '.c', dependencies: [agent_dep, threads_dep],
    install: true, install_dir: get_option('libdir') / 'vitrine/agents')
endforeach

# The manual's own example, so that it stays true.
shared_module('first', dependencies: agent_dep,
  sources: custom_target('first-agent', input: files('../../docs/hooks.md'), output: 'first.c', capture: true,
    command: [find_program('sed'), '-n', '/^```c$/,/^```$/{/^```/!p}', '@INPUT@']))
