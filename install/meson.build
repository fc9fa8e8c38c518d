# The executable lives in a folder that serves as JAVA_HOME. The rest of that folder is links: see docs/install.md.
bindir = get_option('prefix') / get_option('bindir')
home_from_bindir = run_command('realpath', '-ms', '--relative-to', bindir, get_option('prefix') / installed_home,
  check: true).stdout().strip()
install_symlink('vm', install_dir: get_option('bindir'), pointing_to: home_from_bindir / 'bin/vm')

commands = ['java']
foreach line : import('fs').read('../vm/launcher/jdk_tools.def').split('\n')
  commands += line.startswith('{') ? [line.split('"')[1]] : []
endforeach
foreach name : commands
  install_symlink(name, install_dir: installed_home / 'bin', pointing_to: 'vm')
endforeach

# Link to everything in the JDK except its commands, HotSpot, the files that choose HotSpot, and dangling links.
foreach folder, left_out : {'.': ['bin', 'lib'], 'lib': ['server', 'client', 'jvm.cfg', 'jvm.cfg-default']}
  foreach name : run_command('find', '-L', jdk_home / folder, '-mindepth', '1', '-maxdepth', '1', '!', '-type', 'l',
      '-printf', '%f\n', check: true).stdout().strip().split('\n')
    if name not in left_out
      path = folder == '.' ? name : folder / name
      install_symlink(name, install_dir: folder == '.' ? installed_home : installed_home / folder,
        pointing_to: jdk_home / path)
    endif
  endforeach
endforeach

custom_target('manual', input: 'vm.1.in', output: 'vm.1', capture: true,
  command: [files('write-manual'), vm_exe, '@INPUT@', meson.project_version(), get_option('prefix') / installed_home],
  install: true, install_dir: get_option('mandir') / 'man1')
