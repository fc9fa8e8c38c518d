# The class runs on every release, so it is compiled for the oldest, whichever JDK builds the VM.
warmup_class = custom_target('warmup-class', input: 'Warmup.java', output: 'Warmup.class',
  command: [find_program(jdk_home / 'bin/javac'), '-J-XX:TieredStopAtLevel=1', '--release', '17',
    '-d', '@OUTDIR@', '@INPUT@'])
vm_sources += files('resumption.cpp', 'snapshot.cpp', 'uninitialize.cpp')
vm_sources += custom_target('warmup-object', input: ['warmup_class.s', warmup_class], output: 'warmup_class.o',
  command: [find_program('as'), '-I', '@OUTDIR@', '@INPUT0@', '-o', '@OUTPUT@'])
