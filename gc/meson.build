gc_dep = declare_dependency(dependencies: [port_dep, hooks_dep])
