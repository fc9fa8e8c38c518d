# The blob: the headers' part, and a part from the objects of each library, so that an edit rescans only its own.
blob_parts = [headers_blob]
foreach library : linked_libraries
  blob_parts += custom_target(library.name() + '-blob', input: library.extract_all_objects(recursive: false),
    output: 'lib' + library.name() + '.ddr', command: [ddr_generate, '@OUTPUT@', '@INPUT@'])
endforeach
blob = custom_target('blob', input: blob_parts, output: 'vm.ddr', command: [ddr_generate, '@OUTPUT@', '@INPUT@'])

embedded_blob = custom_target('embedded-blob', input: ['embedded_blob.s', blob], output: 'embedded_blob.o',
  command: [find_program('as'), '-I', '@OUTDIR@', '@INPUT0@', '-o', '@OUTPUT@'])
ddr_anchor_dep = declare_dependency(
  link_with: static_library('anchor', '../../ddr/anchor.cpp', embedded_blob, include_directories: root_include))
