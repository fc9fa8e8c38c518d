options_lib = static_library('options', 'help.cpp', 'option.cpp', 'parsing.cpp', 'values.cpp',
  dependencies: port_dep, override_options: without_exceptions)
options_dep = declare_dependency(link_with: options_lib, dependencies: port_dep)

test('options', executable('options_test', 'test/registry_test.cpp', dependencies: [options_dep, gtest_dep],
  override_options: ['optimization=0']), protocol: 'gtest')
