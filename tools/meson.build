executable('vm-ddr', 'vm_ddr.cpp', dependencies: [ddr_dep, port_dep], link_args: fixed_address_link_args)
