hooks_lib = static_library('hooks', 'hooks.cpp', include_directories: root_include)
hooks_dep = declare_dependency(link_with: hooks_lib, include_directories: root_include, dependencies: threads_dep)

test('hooks', executable('hooks_test', 'test/hooks_test.cpp', dependencies: [hooks_dep, gtest_dep]), protocol: 'gtest')
