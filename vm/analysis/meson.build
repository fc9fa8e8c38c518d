vm_sources += files('control_flow.cpp', 'frame_trimming.cpp', 'local_variables.cpp', 'null_pointer_message.cpp', 'subroutines.cpp')
